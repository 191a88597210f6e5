-- The $most largest values of the splits, and then all others as one row. A split that is not used is NULL.
WITH counted AS (
    SELECT is_earlier, raw_1, raw_2, sum(amount) AS amount, {base} AS base FROM ({rows}) GROUP BY ALL
),

-- Values are worked out only now, for each distinct one. Those that differ in case are one.
named AS (
    SELECT
        min(text_1) AS text_1,
        min(text_2) AS text_2,
        list(DISTINCT (raw_1, raw_2)) AS spellings,
        sum(amount) FILTER (NOT is_earlier) AS amount,
        sum(base) FILTER (NOT is_earlier) AS base,
        sum(amount) FILTER (is_earlier) AS earlier_amount,
        sum(base) FILTER (is_earlier) AS earlier_base
    FROM (SELECT *, {text_1} AS text_1, {text_2} AS text_2 FROM counted)
    GROUP BY lower(text_1), lower(text_2)
),

-- A value that was large and has gone is as much of an answer as one that is large now.
ranked AS (
    SELECT *, row_number() OVER (ORDER BY round(greatest(base, earlier_base), 3) DESC, text_1, text_2) AS place
    FROM named
)

SELECT
    any_value(text_1) FILTER (place <= $most) AS text_1,
    any_value(text_2) FILTER (place <= $most) AS text_2,
    any_value(spellings) FILTER (place <= $lines) AS spellings,
    sum(amount) AS amount, sum(base) AS base, sum(earlier_amount) AS earlier_amount, sum(earlier_base) AS earlier_base
FROM ranked
GROUP BY least(place, $most + 1)
ORDER BY least(place, $most + 1)
