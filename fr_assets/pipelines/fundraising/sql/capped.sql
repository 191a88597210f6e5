-- Ignores an address's impressions in a file beyond the cap. Invalid, ignored and duplicate lines do not use it up.
WITH judged AS (
    SELECT
        *,
        event_id IS NULL OR row_number() OVER (
            PARTITION BY origin.file, event_id, coalesce(origin.problem, invalid) IS NULL ORDER BY origin.line_number
        ) = 1 AS is_first
    FROM banner_events
),

counting AS (
    SELECT *, is_first AND coalesce(origin.problem, invalid, ignored) IS NULL AND address NOT IN ('', '-') AS counts
    FROM judged
)

SELECT * REPLACE (
    CASE
        WHEN counts AND row_number() OVER (PARTITION BY origin.file, address, counts ORDER BY origin.line_number)
            > $max_impressions_per_address
        THEN 'over the cap of ' || $max_impressions_per_address || ' for one address'
        ELSE ignored
    END AS ignored
)
FROM counting
