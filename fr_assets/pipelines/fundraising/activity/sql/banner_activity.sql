WITH beacons AS (
    SELECT DISTINCT date_trunc('minute', event_time) AS beacon_minute, campaign AS beacon_campaign
    FROM banner_events
    WHERE feed = 'beacon'
),

-- Aggregated into one row. Otherwise DuckDB expects as many codes as events, and holds the events in memory to join
-- them on one core.
used AS (
    SELECT array_agg(code) AS all_codes
    FROM (SELECT status_code AS code FROM banner_events UNION SELECT first_status_code FROM banner_events) AS found
),

-- A code is a status number, then optionally a dot and a reason number. There are few codes, so each is parsed once.
codes AS (
    SELECT
        code,
        coalesce(nullif(split_part($statuses, ',', status_number + 1), ''), 'unknown') AS status,
        CASE
            WHEN reason_number IS NULL THEN ''
            ELSE coalesce(nullif(split_part($reasons, ',', reason_number + 1), ''), 'unknown')
        END AS reason
    FROM (
        SELECT
            code,
            try_cast(regexp_extract(code, '^([0-9]{1,3})([.]|$)', 1) AS INTEGER) AS status_number,
            try_cast(regexp_extract(code, '[.]([0-9]{1,3})$', 1) AS INTEGER) AS reason_number
        FROM (SELECT unnest(all_codes) AS code FROM used) AS listed
    ) AS numbered
),

requests AS (
    SELECT
        day, date_trunc('minute', event_time) AS minute, campaign, banner, project, language, country, region, device,
        bucket, logged_in, shown, status_code, first_campaign, first_status_code,
        campaign_category, banner_category, test_identifiers, project_family, result, banner_count, requested_banner,
        error_message, campaigns_tried, uses_legacy, not_guaranteed, alter_function_missing,
        coalesce(nullif(events.reason, ''), codes.reason) AS reason,
        -- DECIMAL, so that the sum is the same in any order. Without a usable client rate, only the file's applies.
        CAST(file_weight / coalesce(client_rate, 1) AS DECIMAL(24, 10)) AS weight
    FROM banner_events AS events
    JOIN codes ON code = status_code
    LEFT JOIN beacons ON beacon_minute = date_trunc('minute', event_time) AND beacon_campaign = campaign
    -- Both feeds report the same page views. Where both cover a campaign's minute, the beacon alone counts.
    WHERE NOT debug AND (feed = 'beacon' OR beacon_minute IS NULL)
),

counted AS (
    SELECT
        day, minute, campaign, banner, project, language, country, region, device, bucket, logged_in, shown,
        status_code, reason, first_campaign, first_status_code,
        campaign_category, banner_category, test_identifiers, project_family, result, banner_count, requested_banner,
        error_message, campaigns_tried, uses_legacy, not_guaranteed, alter_function_missing,
        count(*) AS raw_requests,
        -- To six places. Rounding the DECIMAL itself would take a third of the whole query.
        round(CAST(sum(weight) AS DOUBLE) * 1e6) / 1e6 AS requests
    FROM requests
    GROUP BY
        day, minute, campaign, banner, project, language, country, region, device, bucket, logged_in, shown,
        status_code, reason, first_campaign, first_status_code,
        campaign_category, banner_category, test_identifiers, project_family, result, banner_count, requested_banner,
        error_message, campaigns_tried, uses_legacy, not_guaranteed, alter_function_missing
)

SELECT
    counted.*,
    -- Old beacons have no code.
    CASE WHEN shown THEN 'banner_shown' ELSE last_try.status END AS status,
    CASE WHEN shown AND first_status_code = status_code THEN 'banner_shown' ELSE first_try.status END AS first_status,
    CASE WHEN first_campaign = campaign THEN counted.reason ELSE first_try.reason END AS first_reason
FROM counted
JOIN codes AS last_try ON last_try.code = status_code
JOIN codes AS first_try ON first_try.code = first_status_code
