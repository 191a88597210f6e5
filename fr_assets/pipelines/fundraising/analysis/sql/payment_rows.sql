-- A payment is known by its contribution_id, and belongs to the day of its first row.
WITH sightings AS (
    SELECT
        contribution_id, day, min(ts) AS ts, max(id) AS id, max(total_amount) AS amount,
        date_diff('day', lag(day) OVER (PARTITION BY contribution_id ORDER BY day), day) AS days_since_last,
        count(CASE WHEN status = 'refunded' THEN 1 END) = count(*) AS is_only_refunded
    FROM donation_rows
    WHERE contribution_id IS NOT NULL
    GROUP BY contribution_id, day
),

starts AS (
    SELECT
        *,
        -- A negative row with a contribution_id of its own, or a refund that comes too late to reach its payment.
        is_only_refunded AND coalesce(amount < 0 OR days_since_last <= $instalment_days, false) AS is_loose_refund,
        coalesce(days_since_last <= $instalment_days, false) AS is_late
    FROM sightings
    WHERE days_since_last IS NULL OR days_since_last > $refund_days
),

own_rows AS (
    SELECT
        donation_rows.*, starts.day AS first_day, starts.is_late,
        coalesce(starts.is_loose_refund, true) AS is_loose_refund
    FROM donation_rows
    LEFT JOIN starts
        ON starts.contribution_id = donation_rows.contribution_id
        AND date_diff('day', starts.day, donation_rows.day) BETWEEN 0 AND $refund_days
    WHERE starts.day IS NOT NULL OR (donation_rows.contribution_id IS NULL AND donation_rows.status = 'refunded')
),

attempts AS (
    SELECT
        first_day AS day, contribution_id, min(ts) AS ts, max(id) AS id, max(contribution_recur_id) AS recur_id,
        count(CASE WHEN is_instalment THEN 1 END) > 0 AS is_marked,
        min(CASE WHEN coalesce(status, '') NOT IN ('pending', 'failed', 'ignored') THEN day END) AS paid_on
    FROM own_rows
    WHERE contribution_id IS NOT NULL
    GROUP BY first_day, contribution_id
),

-- The first payment of a click is the gift, and those after it are instalments. A failed attempt is no first payment.
ordered AS (
    SELECT
        day, contribution_id, paid_on,
        is_marked OR coalesce(date_diff('day', greatest(
            CASE WHEN id IS NOT NULL THEN max(CASE WHEN paid_on IS NOT NULL THEN day END) OVER (
                PARTITION BY id ORDER BY ts, is_marked, contribution_id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
            ) END,
            CASE WHEN recur_id IS NOT NULL THEN max(CASE WHEN paid_on IS NOT NULL THEN day END) OVER (
                PARTITION BY recur_id ORDER BY ts, is_marked, contribution_id
                ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
            ) END
        ), day) <= $instalment_days, false) AS is_instalment
    FROM attempts
),

-- A loose refund goes to an earlier payment of its click that is large enough: one of the same amount, and then the latest.
links AS (
    SELECT
        refunds.filename, refunds.line_number, starts.day, starts.contribution_id,
        row_number() OVER (
            PARTITION BY refunds.filename, refunds.line_number
            ORDER BY starts.amount = abs(coalesce(refunds.total_amount, 0)) DESC, starts.ts DESC, starts.contribution_id DESC
        ) AS choice
    FROM own_rows AS refunds
    JOIN starts ON starts.id = refunds.id AND date_diff('day', starts.day, refunds.day) BETWEEN 0 AND $refund_days
    JOIN ordered ON ordered.contribution_id = starts.contribution_id AND ordered.day = starts.day
    WHERE refunds.is_loose_refund AND refunds.status = 'refunded' AND NOT coalesce(refunds.is_late, false)
        AND ordered.paid_on <= refunds.day AND starts.amount >= abs(coalesce(refunds.total_amount, 0))
        AND coalesce(starts.contribution_id < refunds.contribution_id, true)
),

filed AS (
    SELECT
        coalesce(links.day, own_rows.first_day, own_rows.day) AS day,
        coalesce(links.contribution_id, own_rows.contribution_id) AS contribution_id,
        own_rows.contribution_id AS own_contribution_id,
        is_loose_refund AND links.day IS NULL AS is_unlinked,
        ts, id, utm_campaign, banner, country, language, total_amount, currency, status, refund_amount,
        own_rows.filename, own_rows.line_number
    FROM own_rows
    LEFT JOIN links ON links.filename = own_rows.filename AND links.line_number = own_rows.line_number AND choice = 1
)

SELECT filed.*, coalesce(ordered.is_instalment, false) AS is_instalment
FROM filed
LEFT JOIN ordered ON ordered.contribution_id = filed.contribution_id AND ordered.day = filed.day
WHERE filed.day BETWEEN $first_day AND $last_day
