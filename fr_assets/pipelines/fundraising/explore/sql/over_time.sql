-- Each line's sums in each step of time. The line is NULL for all values that have none of their own.
WITH lines AS (
    SELECT unnest($line_numbers::INTEGER[]) AS line, unnest({spellings_1}) AS raw_1, unnest({spellings_2}) AS raw_2
),

counted AS (
    SELECT is_earlier, time, line, sum(amount) AS amount, {base} AS base
    FROM ({rows}) AS rows
    LEFT JOIN lines ON rows.raw_1 IS NOT DISTINCT FROM lines.raw_1 AND rows.raw_2 IS NOT DISTINCT FROM lines.raw_2
    GROUP BY ALL
)

SELECT
    date_trunc($step, if(is_earlier, time + $shift, time)) AS period,
    line,
    sum(amount) FILTER (NOT is_earlier) AS amount,
    sum(base) FILTER (NOT is_earlier) AS base,
    sum(amount) FILTER (is_earlier) AS earlier_amount,
    sum(base) FILTER (is_earlier) AS earlier_base
FROM counted
GROUP BY ALL
