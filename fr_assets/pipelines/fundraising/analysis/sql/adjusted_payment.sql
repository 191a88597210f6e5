-- Any payment that is not a gift of just the amount in its row.
SELECT contribution_id
FROM payments
WHERE status <> 'completed' OR is_instalment OR exchange_rate <> 1 OR total_amount IS DISTINCT FROM original_amount
LIMIT 1
