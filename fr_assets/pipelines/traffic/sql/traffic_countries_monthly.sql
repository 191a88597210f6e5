-- Logs rotate in the morning, so the first and last day of a run of them are only partly covered.
WITH spans AS (
    SELECT CAST(date_trunc('month', day) AS DATE) AS month, from_edits_log,
        date_diff('second', TIMESTAMP '2000-01-01', first_time) AS first_second,
        date_diff('second', TIMESTAMP '2000-01-01', last_time) AS last_second,
        max(CASE WHEN from_edits_log THEN 1 ELSE 0 END) OVER (PARTITION BY day) = 1 AS day_has_edits_log
    FROM request_log_spans
),

-- Edits logs have no views, and a day that has an edits log takes its saves from that log alone.
of_kind AS (
    SELECT month, kind, first_second, last_second
    FROM spans
    CROSS JOIN (VALUES ('view'), ('save')) AS kinds (kind)
    WHERE from_edits_log = (kind = 'save' AND day_has_edits_log)
),

chained AS (
    SELECT *,
        max(last_second) OVER (
            PARTITION BY month, kind ORDER BY first_second, last_second ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
        ) AS reached
    FROM of_kind
),

-- An overlap counts once. A gap of up to an hour, at midnight or between two files, counts as covered.
found AS (
    SELECT month, kind,
        greatest(1, round(sum(
            CASE
                WHEN first_second - reached <= 3600 THEN greatest(last_second - reached, 0)
                ELSE last_second - first_second
            END
        ) / 3600)) AS hours_found
    FROM chained
    GROUP BY month, kind
),

summed AS (
    SELECT CAST(date_trunc('month', day) AS DATE) AS month, kind, wiki, project, language, access, country, is_bot,
        sum(sampled_count) AS sampled_count, sum(scaled_count) AS scaled_count
    FROM traffic_countries_daily
    GROUP BY 1, kind, wiki, project, language, access, country, is_bot
)

SELECT summed.*, hours_found,
    round(CAST(scaled_count AS DOUBLE) * 24 * day(last_day(summed.month)) / hours_found) AS full_month_count
FROM summed
JOIN found ON found.month = summed.month AND found.kind = summed.kind
