-- A code is the number of a status, and perhaps that of a reason after a dot.
WITH events AS (
    SELECT
        *,
        date_trunc('minute', event_time) AS minute,
        try_cast(regexp_extract(status_code, '^([0-9]{1,3})([.]|$)', 1) AS INTEGER) AS status_number,
        try_cast(regexp_extract(status_code, '[.]([0-9]{1,3})$', 1) AS INTEGER) AS reason_number,
        try_cast(regexp_extract(first_status_code, '^([0-9]{1,3})([.]|$)', 1) AS INTEGER) AS first_status_number,
        try_cast(regexp_extract(first_status_code, '[.]([0-9]{1,3})$', 1) AS INTEGER) AS first_reason_number
    FROM banner_events
),

beacons AS (
    SELECT date_trunc('minute', event_time) AS minute, campaign FROM banner_events WHERE feed = 'beacon'
),

requests AS (
    SELECT
        day, minute, campaign, banner, project, language, country, region, device, bucket, logged_in, shown,
        status_code, status_number, first_campaign, first_status_code, first_status_number, first_reason_number,
        CASE
            WHEN reason <> '' OR reason_number IS NULL THEN reason
            ELSE coalesce(nullif(split_part($reasons, ',', reason_number + 1), ''), 'unknown')
        END AS reason,
        -- As DECIMAL, so that the sum is the same in any order. Without a usable client rate, the file's alone scales.
        CAST(file_weight / coalesce(client_rate, 1) AS DECIMAL(24, 10)) AS weight
    FROM events
    -- Both feeds report the same page views. Where both cover a campaign's minute, the beacon alone counts.
    WHERE NOT debug AND (feed = 'beacon' OR NOT EXISTS (
        SELECT 1 FROM beacons WHERE beacons.minute = events.minute AND beacons.campaign = events.campaign
    ))
)

SELECT
    day, minute, campaign, banner, project, language, country, region, device, bucket, logged_in, shown,
    status_code, reason, first_campaign, first_status_code,
    -- Old beacons have no code.
    CASE
        WHEN shown THEN 'banner_shown'
        ELSE coalesce(nullif(split_part($statuses, ',', status_number + 1), ''), 'unknown')
    END AS status,
    CASE
        WHEN shown AND first_status_code = status_code THEN 'banner_shown'
        ELSE coalesce(nullif(split_part($statuses, ',', first_status_number + 1), ''), 'unknown')
    END AS first_status,
    CASE
        WHEN first_campaign = campaign THEN reason
        WHEN first_reason_number IS NULL THEN ''
        ELSE coalesce(nullif(split_part($reasons, ',', first_reason_number + 1), ''), 'unknown')
    END AS first_reason,
    count(*) AS raw_requests,
    CAST(sum(weight) AS DECIMAL(24, 6)) AS requests
FROM requests
GROUP BY
    day, minute, campaign, banner, project, language, country, region, device, bucket, logged_in, shown,
    status_code, status_number, reason, first_campaign, first_status_code, first_status_number, first_reason_number
