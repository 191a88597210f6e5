-- The rules for a row of contribution tracking. The reader has already normalised dates, amounts and statuses.
WITH blanked AS (
    SELECT
        *,
        regexp_replace(id, '(?i)^(#?n/?a|nan|none|-)$', '') AS id_text,
        regexp_replace(contribution_id, '(?i)^(#?n/?a|nan|none|-)$', '') AS contribution_text
    FROM lines
),

typed AS (
    SELECT
        *,
        iso_time(ts) AS event_time,
        -- A spreadsheet may show the id 1234 as 1,234 or as 1234.00.
        list_transform([id_text, contribution_text], lambda text: whole_number(CASE
            WHEN regexp_full_match(text, '\d{1,3}([.,''’\pZ]\d{3})+') THEN regexp_replace(text, '\D', '', 'g')
            ELSE regexp_replace(text, '^''|[.,]00?$', '', 'g')
        END)) AS ids,
        try_cast(amount AS DECIMAL(11, 2)) AS money,
        nullif(abs(try_cast(refund_amount AS DECIMAL(11, 2))), 0) AS paid_back,
        string_split(left(utm_source, 255), '.') AS source_parts
    FROM blanked
),

-- From here on, a row that is `refunded` takes back its own amount, or the whole payment if it has none.
stated AS (
    SELECT
        *,
        CASE
            WHEN status IN ('ignored', 'pending', 'failed') THEN status
            WHEN money < 0 THEN 'refunded'
            WHEN paid_back IS NOT NULL AND money > 0 THEN 'completed'
            WHEN paid_back IS NOT NULL THEN 'refunded'
            ELSE status
        END AS outcome,
        CASE WHEN coalesce(money, 0) = 0 AND paid_back IS NOT NULL THEN -paid_back ELSE money END AS stated_amount,
        coalesce(ids[2] IS NOT NULL OR outcome = 'refunded', false) AS has_money
    FROM typed
)

SELECT
    origin,
    CASE WHEN filler IS NULL THEN coalesce(
        bad_time('ts', event_time, $first_day, $clock),
        CASE
            WHEN id_text <> '' AND ids[1] IS NULL THEN 'id is not a whole number'
            WHEN contribution_text <> '' AND ids[2] IS NULL THEN 'contribution_id is not a whole number'
            WHEN has_money AND total_amount = '' AND coalesce(outcome, 'completed') IN ('completed', 'reinstated')
                THEN 'total_amount is missing'
            WHEN has_money AND total_amount <> '' AND money IS NULL THEN 'total_amount is not an amount below a billion'
            WHEN contains(concat(utm_source, utm_campaign, utm_medium), chr(65533))
                THEN 'a utm value is not UTF-8; save the file as CSV UTF-8'
        END,
        mismatch('country', country, $country_pattern)
    ) END AS invalid,
    filler AS ignored,
    -- Neither a row without ids nor a refund is ever a duplicate, since two real ones may be equal in every field.
    -- One payment may have several rows, for its changes of status.
    CASE WHEN outcome IS DISTINCT FROM 'refunded' THEN nullif(concat(ids[1], '/', ids[2]), '/') || concat_ws(
        '/', '', outcome, paid_back,
        CASE WHEN outcome IS NOT NULL THEN concat(event_time, '/', money) WHEN has_money THEN event_time::DATE::VARCHAR END
    ) END AS event_id,
    CAST(event_time AS DATE) AS day,
    event_time AS ts,
    ids[1] AS id,
    left(utm_source, 255) AS utm_source,
    left(utm_campaign, 255) AS utm_campaign,
    left(utm_medium, 255) AS utm_medium,
    source_parts[1] AS banner,
    coalesce(source_parts[2], '') AS landingpage,
    coalesce(source_parts[3], '') AS payment_method,
    left(upper(coalesce(nullif(country, ''), 'XX')), 8) AS country,
    left(lower(nullif(language, '')), 24) AS language,
    ids[2] AS contribution_id,
    CASE WHEN has_money THEN stated_amount END AS total_amount,
    CASE WHEN has_money THEN left(currency, 32) END AS currency,
    CASE WHEN has_money OR outcome = 'ignored' THEN outcome END AS status,
    CASE WHEN outcome = 'completed' THEN paid_back END AS refund_amount,
    nullif(left(regexp_replace(contribution_recur_id, '(?i)^(#?n/?a|nan|none|-|0)$|\.0$', ''), 64), '')
        AS contribution_recur_id,
    CAST(is_instalment AS BOOLEAN) AS is_instalment,
    unread_columns,
    -- An id that a spreadsheet took for a number is lost, but its gift still counts.
    nullif(regexp_extract(lower(banner_history_log_id), '^''?([0-9a-f]{1,64})$', 1), '') AS banner_history_log_id
FROM stated
