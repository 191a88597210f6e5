-- `unit` is empty for the reporting currency, however a row spells it.
WITH stated AS (
    SELECT
        payment_rows.*, reporting.is_set,
        coalesce(status = 'refunded', false) AS is_refund,
        abs(coalesce(total_amount, 0)) AS amount,
        CASE
            WHEN payment_rows.currency IS NULL THEN ''
            WHEN replace(payment_rows.currency, '?', '') IN (reporting.currency, nullif(reporting.shared_sign, '')) THEN ''
            ELSE payment_rows.currency
        END AS unit
    FROM payment_rows
    CROSS JOIN reporting_currency AS reporting
    WHERE contribution_id IS NOT NULL AND day BETWEEN $first_day AND $last_day
),

compared AS (
    SELECT
        *,
        currency IS NULL AND max(unit) OVER (PARTITION BY day, contribution_id) <> '' AS hides_currency,
        -- A refund is known by a contribution_id of its own. Others that are alike in day and amount count as often as
        -- the fullest export has them.
        CASE WHEN own_contribution_id <> contribution_id THEN CAST(own_contribution_id AS VARCHAR) ELSE concat(
            CAST(CAST(ts AS DATE) AS VARCHAR), '/', CAST(row_number() OVER (
                PARTITION BY day, contribution_id, is_refund, amount, CAST(ts AS DATE), filename,
                    nullif(own_contribution_id, contribution_id)
                ORDER BY line_number
            ) AS VARCHAR)
        ) END AS refund_key
    FROM stated
),

ranked AS (
    SELECT
        *,
        -- The amount is that of the file whose name sorts last. A refund stands in for a payment that has no other row.
        row_number() OVER (
            PARTITION BY day, contribution_id
            ORDER BY is_refund, CASE WHEN is_refund THEN amount ELSE 0 END DESC, amount = 0 AND status IS NOT NULL,
                hides_currency, id IS NULL, filename DESC, line_number DESC
        ) AS by_amount,
        row_number() OVER (
            PARTITION BY day, contribution_id, is_refund, amount, refund_key ORDER BY filename, line_number
        ) AS refund_copy
    FROM compared
),

-- A refund is final, whichever file has it.
histories AS (
    SELECT
        day, contribution_id, min(ts) AS first_ts,
        count(CASE WHEN status = 'partly_refunded' THEN 1 END) > 0 AS is_partly_refunded,
        count(CASE WHEN is_refund AND amount = 0 THEN 1 END) > 0 AS is_all_refunded,
        greatest(sum(CASE WHEN is_refund AND refund_copy = 1 THEN amount ELSE 0 END), coalesce(max(refund_amount), 0))
            AS paid_back,
        min(CASE WHEN is_refund AND currency NOT LIKE '%?' THEN unit END) AS first_refund_unit,
        max(CASE WHEN is_refund AND currency NOT LIKE '%?' THEN unit END) AS last_refund_unit
    FROM ranked
    GROUP BY day, contribution_id
),

netted AS (
    SELECT
        ranked.*, is_all_refunded,
        CASE WHEN CAST(ts AS DATE) = ranked.day THEN ts ELSE first_ts END AS paid_at,
        CASE
            WHEN is_all_refunded OR paid_back = amount THEN amount
            WHEN first_refund_unit <> unit OR last_refund_unit <> unit OR (is_partly_refunded AND paid_back = 0) THEN NULL
            ELSE least(amount, paid_back)
        END AS refund
    FROM ranked
    JOIN histories ON histories.day = ranked.day AND histories.contribution_id = ranked.contribution_id
    WHERE by_amount = 1
),

-- The latest rate that is not too old, from the file whose name sorts last. A refund has the rate of its payment.
rates AS (
    SELECT
        needed.day, needed.unit, known.rate,
        row_number() OVER (PARTITION BY needed.day, needed.unit ORDER BY known.day DESC, known.filename DESC) AS choice
    FROM (SELECT DISTINCT day, unit FROM netted WHERE is_set) AS needed
    JOIN exchange_rate_rows AS known
        ON known.currency = needed.unit AND date_diff('day', known.day, needed.day) BETWEEN 0 AND $max_rate_age_days
),

judged AS (
    SELECT
        netted.*,
        CASE WHEN netted.unit = '' THEN 1 ELSE rates.rate END AS exchange_rate,
        CASE
            WHEN last_status = 'ignored' THEN 'ignored'
            WHEN is_all_refunded OR (refund > 0 AND refund = amount) THEN 'refunded'
            WHEN last_status IN ('pending', 'failed') THEN last_status
            ELSE 'completed'
        END AS outcome
    FROM netted
    LEFT JOIN rates ON rates.day = netted.day AND rates.unit = netted.unit AND choice = 1
),

converted AS (
    SELECT
        *,
        CAST(CAST(amount AS DECIMAL(11, 2)) * exchange_rate AS DECIMAL(18, 2)) AS gross,
        CAST(CAST(refund AS DECIMAL(11, 2)) * exchange_rate AS DECIMAL(18, 2)) AS refunded
    FROM judged
)

SELECT
    day, paid_at AS ts, contribution_id, is_instalment, utm_campaign, banner, country, language, currency, exchange_rate,
    outcome AS status,
    amount AS original_amount,
    CASE WHEN outcome = 'completed' THEN gross - refunded END AS total_amount,
    CASE WHEN outcome IN ('completed', 'refunded') THEN refunded END AS refunded_amount,
    CASE
        WHEN outcome NOT IN ('completed', 'refunded') THEN NULL
        WHEN exchange_rate IS NULL THEN CASE WHEN is_set THEN 'rate' ELSE 'currency' END
        WHEN refund IS NULL THEN 'refund'
    END AS withheld_for,
    filename, line_number
FROM converted
