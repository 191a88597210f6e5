SELECT DISTINCT CAST(date_trunc('month', day) AS DATE) AS month, currency
FROM payment_rows
WHERE coalesce(status, '') NOT IN ('pending', 'failed', 'ignored')
