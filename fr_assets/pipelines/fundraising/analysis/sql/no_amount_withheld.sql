WITH withheld AS (
    SELECT
        withheld_for, currency, string_agg(DISTINCT CAST(day AS VARCHAR), ', ') AS days,
        format('{:,} {}', count(*), if(count(*) = 1, 'payment', 'payments')) AS payments,
        min(format('{} line {}', filename, line_number)) AS example
    FROM payments
    WHERE withheld_for IS NOT NULL
    GROUP BY withheld_for, currency
)

SELECT format('Amounts are withheld for {} ({}) ', payments, example) || CASE
    WHEN withheld_for = 'refund'
        THEN 'refunded by an unknown part: export a refund_amount, or a negative row in the currency of the payment'
    WHEN ends_with(currency, '?') THEN 'without a currency, in an export that names others: fill it in'
    WHEN withheld_for = 'currency' THEN format(
        'in {}, since the exports have several currencies: set `currency` under [analysis], and put the rates of the '
        || 'others into exchange-rates.csv', currency
    )
    WHEN NOT regexp_full_match(currency, '[A-Z]{3}')
        THEN format('in {}, which does not name one currency: export its three-letter code', currency)
    ELSE format('in {0}, which has no rate for {1}: add the line {1},{0},RATE to exchange-rates.csv', currency, days)
END
FROM withheld
ORDER BY withheld_for, currency
