-- A payment is known by its contribution_id, and belongs to the day of its first row.
WITH sourced AS (
    SELECT *, lower(concat_ws(chr(10), utm_campaign, banner, country)) AS source
    FROM donation_rows
    WHERE contribution_id IS NOT NULL OR status = 'refunded'
),

sightings AS (
    SELECT
        contribution_id, day, max(total_amount) AS amount,
        date_diff('day', lag(day) OVER (PARTITION BY contribution_id ORDER BY day), day) AS days_since_last,
        count(CASE WHEN status = 'refunded' THEN 1 END) = count(*) AS is_only_refunded,
        max(CASE WHEN coalesce(status, 'completed') = 'completed' AND refund_amount IS NULL
            THEN concat(source, CAST(total_amount AS VARCHAR)) END) AS gift
    FROM sourced
    WHERE contribution_id IS NOT NULL
    GROUP BY contribution_id, day
),

-- An id that is paid again, with another amount or source, has been reused for another payment.
starts AS (
    SELECT
        *,
        coalesce(days_since_last <= $instalment_days, false) AS was_seen,
        CASE WHEN days_since_last IS NULL OR days_since_last > $refund_days OR contribution_id = 0 OR (
            lag(gift) OVER (PARTITION BY contribution_id, gift IS NULL ORDER BY day) <> gift
            AND date_diff('day', lag(day) OVER (PARTITION BY contribution_id, gift IS NULL ORDER BY day), day) <= $refund_days
        ) THEN day END AS start_day
    FROM sightings
),

latest_starts AS (
    SELECT contribution_id, day, max(start_day) OVER (PARTITION BY contribution_id ORDER BY day) AS start_day FROM starts
),

own_rows AS (
    SELECT
        sourced.*, starts.day AS first_day, starts.was_seen,
        -- A row that comes too late to reach its payment.
        sourced.contribution_id IS NOT NULL AND coalesce(starts.is_only_refunded AND starts.was_seen, true) AS is_late,
        -- A negative row with a contribution_id of its own, or a refund with none.
        sourced.contribution_id IS NULL OR coalesce(starts.is_only_refunded AND starts.amount < 0, false) AS is_loose,
        -- Of a payment's statuses, these two are final. Pending comes before any other, and an empty one changes nothing.
        first_value(coalesce(status, 'completed')) OVER (
            PARTITION BY sourced.contribution_id, starts.day
            ORDER BY
                CASE coalesce(status, '') WHEN 'ignored' THEN 0 WHEN 'refunded' THEN 1 WHEN 'pending' THEN 3 WHEN '' THEN 4 ELSE 2 END,
                sourced.day DESC, filename DESC, ts DESC, line_number DESC
        ) AS last_status
    FROM sourced
    LEFT JOIN latest_starts ON latest_starts.contribution_id = sourced.contribution_id AND latest_starts.day = sourced.day
    LEFT JOIN starts
        ON starts.contribution_id = sourced.contribution_id AND starts.day = latest_starts.start_day
        AND date_diff('day', starts.day, sourced.day) <= $refund_days
),

attempts AS (
    SELECT
        first_day AS day, contribution_id, last_status, was_seen, is_late,
        min(ts) AS ts, max(id) AS id, max(total_amount) AS amount,
        max(CASE WHEN day = first_day THEN source END) AS source,
        max(contribution_recur_id) AS recur_id,
        max(is_instalment) AS is_marked,
        -- rtbt is a real-time bank transfer.
        max(lower(payment_method) LIKE 'r%' AND lower(payment_method) <> 'rtbt') AS has_recurring_method,
        CASE WHEN last_status NOT IN ('pending', 'failed', 'ignored') THEN first_day END AS paid_day
    FROM own_rows
    WHERE first_day IS NOT NULL
    GROUP BY first_day, contribution_id, last_status, was_seen, is_late
),

-- What was paid before each attempt. Beyond its day, an id may be a mere row number.
ordered AS (
    SELECT
        *,
        id IS NOT NULL AND count(paid_day) OVER (
            PARTITION BY id, day ORDER BY ts, coalesce(is_marked, false), contribution_id
            ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
        ) > 0 AS follows_in_day,
        id IS NOT NULL AND coalesce(date_diff('day', max(paid_day) OVER (
            PARTITION BY id, source ORDER BY ts, coalesce(is_marked, false), contribution_id
            ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
        ), day) <= $instalment_days, false) AS follows_in_source,
        recur_id IS NOT NULL AND coalesce(date_diff('day', max(paid_day) OVER (
            PARTITION BY recur_id ORDER BY ts, coalesce(is_marked, false), contribution_id
            ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
        ), day) <= $instalment_days, false) AS follows_in_series,
        -- Two different recur ids are two recurring gifts.
        coalesce(
            lag(recur_id) OVER (PARTITION BY id, source ORDER BY ts, contribution_id) = recur_id,
            recur_id IS NOT NULL OR has_recurring_method
        ) AS recurs
    FROM attempts
),

-- The first payment of a click is the gift, and those after it are instalments.
judged AS (
    SELECT
        *,
        coalesce(is_marked, false) OR follows_in_series OR follows_in_day OR (follows_in_source AND recurs) AS is_instalment,
        CASE
            WHEN was_seen THEN 'contribution_id'
            WHEN paid_day IS NULL OR amount < 0 OR is_marked IS NOT NULL OR recur_id IS NOT NULL THEN NULL
            WHEN follows_in_day AND NOT follows_in_source THEN 'id'
            WHEN follows_in_source AND NOT recurs AND (NOT follows_in_day OR last_status = 'refunded') THEN 'id'
        END AS doubtful_id
    FROM ordered
),

-- A loose refund goes to an earlier payment of its click that is large enough: one of the same amount, and then the latest.
links AS (
    SELECT
        refunds.filename, refunds.line_number, paid.day, paid.contribution_id,
        row_number() OVER (
            PARTITION BY refunds.filename, refunds.line_number
            ORDER BY paid.amount = abs(coalesce(refunds.total_amount, 0)) DESC, paid.ts DESC, paid.contribution_id DESC
        ) AS choice
    FROM own_rows AS refunds
    JOIN attempts AS paid ON paid.id = refunds.id AND date_diff('day', paid.paid_day, refunds.day) BETWEEN 0 AND $refund_days
    WHERE refunds.is_loose AND refunds.status = 'refunded' AND NOT refunds.is_late AND NOT paid.is_late
        AND (paid.day = refunds.day OR paid.source = refunds.source OR refunds.banner = '')
        AND paid.amount >= abs(coalesce(refunds.total_amount, 0))
        AND coalesce(paid.contribution_id < refunds.contribution_id, true)
),

filed AS (
    SELECT
        coalesce(links.day, own_rows.first_day, own_rows.day) AS day,
        CASE WHEN NOT is_late THEN coalesce(links.contribution_id, own_rows.contribution_id) END AS contribution_id,
        own_rows.contribution_id AS own_contribution_id,
        is_late OR (is_loose AND links.day IS NULL) AS is_unlinked,
        ts, id, utm_campaign, banner, country, language, total_amount, currency, status, refund_amount,
        own_rows.filename, own_rows.line_number
    FROM own_rows
    LEFT JOIN links ON links.filename = own_rows.filename AND links.line_number = own_rows.line_number AND choice = 1
)

SELECT filed.*, coalesce(judged.is_instalment, false) AS is_instalment, judged.last_status, judged.doubtful_id
FROM filed
LEFT JOIN judged ON judged.contribution_id = filed.contribution_id AND judged.day = filed.day
WHERE filed.day BETWEEN $first_day AND $last_day
