-- Finds two access logs that hold the same views: an edited or joined copy, or the logs of a proxy and its back end.
WITH logs AS (
    SELECT day, filename FROM request_log_spans AS one
    WHERE EXISTS (
        FROM request_log_spans AS other
        WHERE other.day = one.day AND other.filename <> one.filename
            AND other.first_time < one.last_time AND one.first_time < other.last_time
    )
),

views AS (
    SELECT DISTINCT day, filename, hash(date_trunc('second', event_time), page, agent, referer_site) AS view
    FROM requests
    SEMI JOIN logs USING (day, filename)
    WHERE page IS NOT NULL AND crawler IS NULL
),

totals AS (
    SELECT day, filename, count(*) AS total FROM views GROUP BY ALL
),

shared AS (
    SELECT day, one.filename AS first, other.filename AS second, count(*) AS twice
    FROM views AS one
    JOIN views AS other USING (day, view)
    WHERE one.filename < other.filename
    GROUP BY ALL
)

SELECT format(
    '{} and {} have {:,} views in common, which count twice until one is retracted '
    || '(`fr-assets status --format json` has their paths)',
    first, second, twice
)
FROM shared
JOIN totals ON totals.day = shared.day AND totals.filename IN (first, second)
GROUP BY shared.day, first, second, twice
-- On a busy site, two readers with one browser may open one page in one second.
HAVING twice >= 5 AND twice > min(total) / 2
ORDER BY 1
