SELECT format(
    '{} gives {} a rate other than 1, so its rates are in another currency: give what one unit is worth in {}',
    filename, $currency, $currency
)
FROM exchange_rate_rows
WHERE currency = $currency AND rate <> 1
GROUP BY filename
ORDER BY filename
