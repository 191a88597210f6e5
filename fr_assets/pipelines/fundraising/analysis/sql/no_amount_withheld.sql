WITH withheld AS (
    SELECT
        CASE
            WHEN withheld_for = 'refund' THEN 'part'
            WHEN ends_with(currency, '?') THEN 'empty'
            WHEN withheld_for = 'currency' THEN 'setting'
            WHEN regexp_full_match(currency, '[A-Z]{3}') THEN 'rate'
            ELSE 'sign'
        END AS cause,
        format('{:,} {}', count(*), if(count(*) = 1, 'payment has its', 'payments have their')) AS payments,
        string_agg(DISTINCT currency, ' and ' ORDER BY currency) AS currencies,
        min(format('{},{},RATE', day, currency)) AS missing_line,
        min(format('{} line {}', filename, line_number)) AS example
    FROM payments
    WHERE withheld_for IS NOT NULL
    GROUP BY cause
)

SELECT format('{} amount withheld (see {}), ', payments, example) || CASE cause
    WHEN 'part' THEN 'for a refund of unknown size: export a refund_amount, or a negative row in the same currency'
    WHEN 'empty' THEN 'for an empty currency in an export that names others: fill it in'
    WHEN 'setting' THEN format(
        'for being in {} while the exports have several currencies: set `currency` under [analysis], and put the '
        || 'rates of the others into exchange-rates.csv', currencies
    )
    WHEN 'rate' THEN format(
        'for want of a rate for {}: add lines such as {} to exchange-rates.csv, under the header day,currency,rate',
        currencies, missing_line
    )
    ELSE format('since {} does not name one currency: export its three-letter code', currencies)
END
FROM withheld
ORDER BY cause
