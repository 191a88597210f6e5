-- Both feeds report the same page views. Where both cover a campaign's minute, the beacon alone counts.
WITH beacon_minutes AS (
    SELECT DISTINCT date_trunc('minute', event_time) AS minute, campaign FROM banner_events WHERE feed = 'beacon'
),

requests AS (
    SELECT
        events.day, date_trunc('minute', event_time) AS minute, events.campaign, banner, project, language, country,
        region, device, bucket, logged_in, shown, status_code, reason, first_campaign, first_status_code,
        -- As DECIMAL, so that the sum is the same in any order. Without a usable client rate, the file's alone scales.
        CAST(file_weight / coalesce(client_rate, 1) AS DECIMAL(24, 10)) AS weight
    FROM banner_events AS events
    LEFT JOIN beacon_minutes
        ON beacon_minutes.minute = date_trunc('minute', event_time) AND beacon_minutes.campaign = events.campaign
    WHERE NOT debug AND (feed = 'beacon' OR beacon_minutes.minute IS NULL)
),

codes AS (
    SELECT status_code AS code FROM banner_events
    UNION
    SELECT first_status_code FROM banner_events
),

numbers AS (
    SELECT
        code,
        try_cast(nullif(regexp_extract(code, '^([0-9]{1,3})([.][0-9]{1,3})?$', 1), '') AS INTEGER) AS status,
        try_cast(nullif(regexp_extract(code, '^[0-9]{1,3}[.]([0-9]{1,3})$', 1), '') AS INTEGER) AS reason
    FROM codes
),

names AS (
    SELECT
        code,
        coalesce(nullif(split_part($statuses, ',', status + 1), ''), 'unknown') AS status,
        CASE
            WHEN reason IS NULL THEN ''
            ELSE coalesce(nullif(split_part($reasons, ',', reason + 1), ''), 'unknown')
        END AS reason
    FROM numbers
),

named AS (
    SELECT
        day, minute, campaign, banner, project, language, country, region, device, bucket, logged_in, shown,
        status_code,
        -- Old beacons have no code.
        CASE WHEN shown THEN 'banner_shown' ELSE last_try.status END AS status,
        coalesce(nullif(requests.reason, ''), last_try.reason) AS reason,
        first_campaign, first_status_code,
        CASE WHEN shown AND first_status_code = status_code THEN 'banner_shown' ELSE first_try.status END AS first_status,
        CASE
            WHEN first_campaign = campaign THEN coalesce(nullif(requests.reason, ''), first_try.reason)
            ELSE first_try.reason
        END AS first_reason,
        weight
    FROM requests
    JOIN names AS last_try ON last_try.code = requests.status_code
    JOIN names AS first_try ON first_try.code = requests.first_status_code
)

SELECT
    day, minute, campaign, banner, project, language, country, region, device, bucket, logged_in, shown,
    status_code, status, reason, first_campaign, first_status_code, first_status, first_reason,
    count(*) AS raw_requests,
    CAST(sum(weight) AS DECIMAL(24, 6)) AS requests
FROM named
GROUP BY
    day, minute, campaign, banner, project, language, country, region, device, bucket, logged_in, shown,
    status_code, status, reason, first_campaign, first_status_code, first_status, first_reason
