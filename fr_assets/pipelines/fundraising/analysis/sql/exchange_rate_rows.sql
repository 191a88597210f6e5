-- The rules for an exchange rate. The reader has already normalised dates and numbers.
WITH typed AS (
    SELECT origin, filler, currency, CAST(day AS DATE) AS day, try_cast(rate AS DECIMAL(21, 12)) AS rate FROM lines
)

SELECT
    origin,
    CASE WHEN filler IS NULL THEN coalesce(
        CASE WHEN day IS NULL OR day >= $first_day THEN bad_time('day', day, $first_day, $clock) END,
        missing('currency', currency),
        mismatch('currency', currency, '[A-Z]{3}|[$¥]|KR'),
        CASE WHEN NOT coalesce(rate > 0 AND rate < 1000000, false) THEN 'rate is not a number above 0 and below a million' END
    ) END AS invalid,
    coalesce(filler, CASE WHEN day < $first_day THEN 'before the first day' END) AS ignored,
    day || '/' || currency AS event_id,
    day, currency, rate
FROM typed
