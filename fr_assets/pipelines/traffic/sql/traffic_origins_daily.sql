WITH counted AS (
    SELECT day, source, origin, suffix, mime_class,
        count(*) AS sampled_count, sum(sample_rate) AS scaled_count, referer_class
    FROM requests
    WHERE NOT from_edits_log
    GROUP BY day, source, origin, suffix, mime_class, referer_class
)

SELECT *,
    CASE
        WHEN source = 'internal' THEN origin
        WHEN origin = 'google (by referer)' THEN 'google' || suffix
        ELSE origin || suffix
    END AS origin_site
FROM counted
