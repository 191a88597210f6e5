-- Refunds that together exceed the one payment to which their id led were probably meant for several.
WITH led_by_id AS (
    SELECT DISTINCT day, contribution_id, own_contribution_id, total_amount
    FROM payment_rows
    WHERE own_contribution_id <> contribution_id
),

overdrawn AS (
    SELECT day, contribution_id
    FROM (SELECT day, contribution_id, sum(abs(total_amount)) AS taken FROM led_by_id GROUP BY ALL)
    JOIN (SELECT day, contribution_id, max(total_amount) AS paid FROM payment_rows GROUP BY ALL) USING (day, contribution_id)
    WHERE taken > paid
),

doubtful AS (
    SELECT filename, line_number FROM payment_rows WHERE is_unlinked
    UNION
    SELECT filename, line_number
    FROM payment_rows
    JOIN overdrawn USING (day, contribution_id)
    WHERE own_contribution_id <> contribution_id
)

SELECT format(
    '{} has refunds or later statuses that fit no payment of the {} days before them ({}, first on line {}), so their '
    || 'gifts are unchanged: load the export of the gifts, or give each such row its gift''s contribution_id and ts',
    filename, $refund_days, count(*), min(line_number)
)
FROM doubtful
GROUP BY filename
ORDER BY filename
