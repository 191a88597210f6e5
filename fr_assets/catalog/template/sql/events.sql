-- One row for each line: why it is invalid or ignored (else NULL), and the columns of the table.
WITH typed AS (
    SELECT *, iso_time(dt) AS event_time, try_cast(amount AS DECIMAL(18, 2)) AS money FROM lines
)

SELECT
    origin,
    -- Within a file, a line that repeats an id is ignored.
    id AS event_id,
    coalesce(
        bad_time('dt', event_time, $first_day, $clock),
        missing('kind', kind),
        CASE WHEN amount IS NOT NULL AND money IS NULL THEN 'amount is not a number' END
    ) AS invalid,
    CASE WHEN kind = 'test' THEN 'test event' END AS ignored,
    CAST(event_time AS DATE) AS day,
    kind,
    coalesce(money, 0) AS amount
FROM typed
