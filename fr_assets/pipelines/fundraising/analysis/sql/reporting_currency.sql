-- Without the setting, exports that all name one currency are in it. Beside USD alone, $ is that currency too.
WITH named AS (
    SELECT DISTINCT
        CASE replace(currency, '?', '') WHEN '$' THEN 'USD' WHEN '¥' THEN 'JPY' ELSE replace(currency, '?', '') END
            AS currency
    FROM payment_currencies
    WHERE currency <> '?'
),

only_one AS (
    SELECT CASE WHEN count(*) = 1 THEN min(currency) END AS currency FROM named
)

SELECT
    coalesce(nullif($currency, ''), currency) AS currency,
    CASE WHEN $currency <> '' THEN $shared_sign WHEN currency = 'USD' THEN '$' WHEN currency = 'JPY' THEN '¥' ELSE '' END
        AS shared_sign,
    $currency <> '' AS is_set
FROM only_one
