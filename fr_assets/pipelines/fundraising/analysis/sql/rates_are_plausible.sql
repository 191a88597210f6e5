-- A rate that is written the other way round is wrong by its own square. Gifts at rates near 1 are the yardstick,
-- since that hardly changes them.
WITH paid AS (
    SELECT
        date_trunc('month', day) AS month, currency, original_amount, exchange_rate,
        original_amount::DOUBLE * exchange_rate AS worth,
        CASE WHEN exchange_rate > 3 THEN 'high' WHEN exchange_rate < 1 / 3 THEN 'low' END AS side
    FROM payments
    WHERE status = 'completed' AND original_amount > 0 AND exchange_rate IS NOT NULL
),

usual AS (
    SELECT month, quantile_disc(worth, 0.5) AS usual FROM paid WHERE side IS NULL GROUP BY month
),

doubtful AS (
    SELECT currency
    FROM paid
    LEFT JOIN usual USING (month)
    WHERE side IS NOT NULL
    GROUP BY month, currency, side, usual
    -- Without a yardstick: few give 500 units of the dearer currency, or less than half of one.
    HAVING CASE side
        WHEN 'high' THEN coalesce(median(worth) > 30 * usual, median(original_amount) >= 500)
        ELSE median(worth) < coalesce(usual / 30, 0.5)
    END
    UNION
    SELECT currency
    FROM (
        FROM exchange_rate_rows QUALIFY filename = max(filename) OVER (PARTITION BY day, currency)
    )
    GROUP BY date_trunc('month', day), currency
    HAVING max(rate) > 5 * min(rate)
)

SELECT format(
    'The rates of {} jump, or put gifts far out of scale, so they may be the wrong way round: give what one unit is '
    || 'worth in {}', string_agg(currency, ' and ' ORDER BY currency), coalesce(nullif($currency, ''), 'the reporting currency')
)
FROM doubtful
HAVING count(*) > 0
