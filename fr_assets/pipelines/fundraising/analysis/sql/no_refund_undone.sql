-- The exports do not say which of a payment's refunds was undone, so none is.
WITH undone AS (
    SELECT min(format('{} line {}', filename, line_number)) FILTER (status = 'refunded') AS refund
    FROM payment_rows
    WHERE contribution_id IS NOT NULL
    GROUP BY day, contribution_id
    HAVING refund IS NOT NULL AND (
        bool_or(status = 'reinstated')
        OR max(ts::DATE) FILTER (coalesce(status, 'completed') = 'completed' AND refund_amount IS NULL)
            > min(ts::DATE) FILTER (status = 'refunded')
    )
)

SELECT format(
    '{:,} of the refunds and chargebacks (see {}) may have been reversed since, and still count: remove the row of '
    || 'each whose money came back', count(*), min(refund)
)
FROM undone
HAVING count(*) > 0
