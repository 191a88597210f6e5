-- Instalments, and rows that only refund a payment of another day or id, are no clicks.
WITH clicks AS (
    SELECT
        donation_rows.*,
        coalesce(payments.status, donation_rows.status, '') AS outcome,
        donation_rows.id IS NULL AND donation_rows.contribution_id IS NULL AS is_anonymous,
        concat_ws(
            chr(10), CAST(donation_rows.ts AS VARCHAR), lower(donation_rows.utm_source),
            lower(donation_rows.utm_campaign), lower(donation_rows.utm_medium), donation_rows.country
        ) AS looks
    FROM donation_rows
    LEFT JOIN payments ON payments.day = donation_rows.day AND payments.contribution_id = donation_rows.contribution_id
    WHERE NOT payments.is_instalment
        OR (donation_rows.contribution_id IS NULL AND coalesce(donation_rows.status, '') <> 'refunded')
),

-- Deduplicate rows by id, else by contribution_id. A later export may add the gift to what was only a click, so a row
-- with a payment wins, and then the file whose name sorts last. A refund's time and source may not be the click's.
by_id AS (
    SELECT
        *,
        coalesce(status = 'refunded', false) AS is_refund,
        row_number() OVER (
            PARTITION BY day, id
            ORDER BY outcome NOT IN ('completed', 'refunded'), contribution_id IS NULL, outcome <> 'ignored',
                coalesce(status = 'refunded', false), filename DESC, line_number DESC
        ) AS id_copy
    FROM clicks
    WHERE NOT is_anonymous
),

by_gift AS (
    SELECT
        *,
        row_number() OVER (
            PARTITION BY day, contribution_id ORDER BY is_refund, id IS NULL, filename DESC, line_number DESC
        ) AS gift_copy
    FROM by_id
    WHERE id IS NULL OR id_copy = 1
),

identified AS (
    SELECT filename, line_number
    FROM by_gift
    WHERE contribution_id IS NULL OR gift_copy = 1
),

-- Clicks with no id at all are deduplicated by counting: of identical rows, keep as many as any single export has.
counted AS (
    SELECT
        clicks.*,
        identified.filename IS NOT NULL AS is_identified,
        count(identified.filename) OVER (PARTITION BY looks) AS identified_rows,
        dense_rank() OVER (
            PARTITION BY looks, clicks.filename
            ORDER BY is_anonymous, id, CASE WHEN id IS NULL THEN coalesce(contribution_id, clicks.line_number) END
        ) AS nth
    FROM clicks
    LEFT JOIN identified ON identified.filename = clicks.filename AND identified.line_number = clicks.line_number
),

copies AS (
    SELECT *, row_number() OVER (PARTITION BY looks, nth ORDER BY is_anonymous DESC, filename DESC) AS nth_copy
    FROM counted
)

SELECT
    copies.day, copies.ts, id, utm_source, copies.utm_campaign, utm_medium, copies.banner, landingpage, payment_method,
    copies.country, copies.language, banner_history_log_id, copies.filename, copies.line_number,
    CASE WHEN payments.status = 'completed' THEN payments.contribution_id END AS contribution_id,
    payments.contribution_id AS original_contribution_id,
    payments.total_amount, payments.status, payments.currency, original_amount, exchange_rate, refunded_amount
FROM copies
LEFT JOIN payments ON payments.day = copies.day AND payments.contribution_id = copies.contribution_id
WHERE outcome <> 'ignored' AND (is_identified OR (is_anonymous AND nth > identified_rows AND nth_copy = 1))
