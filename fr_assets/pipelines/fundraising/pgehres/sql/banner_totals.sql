-- Each file's impressions before rounding, and whether rounding can have changed them.
SELECT filename, fsum(weight), bool_or(weight <> round(weight))
FROM (
    SELECT filename, file_weight / CASE WHEN $divide_by_client_rate THEN coalesce(client_rate, 1) ELSE 1 END AS weight
    FROM banner_events
    WHERE shown
)
GROUP BY filename
