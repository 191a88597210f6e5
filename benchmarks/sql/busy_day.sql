-- $events page views on $day, in order of time. They are more varied than those of the made-up logs: 200 countries
-- of 50 regions, 100 languages, 240 banners, and readers who have seen up to 10 of them.
WITH chances AS (
    SELECT n, list_transform(range(9), lambda draw: (hash(n || $day::VARCHAR, draw) % 1000000 + 1) / 1e6) AS u
    FROM range($events) AS numbers (n)
),

-- A few values get most of the traffic. Most readers have their country's language.
readers AS (
    SELECT
        *,
        CAST(floor(u[1] ** -1.3) % 200 AS INTEGER) AS country_number,
        if(u[2] < 0.85, country_number // 2, CAST(floor(u[3] ** -1.5) % 100 AS INTEGER)) AS language_number,
        CAST(floor(u[4] ** 2 * 3.99) AS INTEGER) AS device_number,
        country_number % 30 * 2 + least(device_number, 1) AS campaign_number,
        CAST(floor(u[5] * 3.99) AS INTEGER) AS bucket,
        u[6] < 0.6 AS shown
    FROM chances
)

SELECT
    $day AS day,
    $day + to_microseconds(n * (86400000000 // $events)) AS event_time,
    if(shown, format('B2526_120216_en6C_{}_p1_lg_txt_{}', campaign_number, bucket), '') AS banner,
    format('C2526_en6C_{}_FR', campaign_number) AS campaign,
    'l' || language_number || if(u[3] < 0.95, 'wiki', 'wiktionary') AS project,
    'l' || language_number AS language,
    chr(65 + country_number // 26) || chr(65 + country_number % 26) AS country,
    'R' || CAST(floor(u[7] ** 2 * 50) AS INTEGER) AS region,
    ['desktop', 'android', 'iphone', 'ipad'][device_number + 1] AS device,
    bucket,
    u[9] < 0.02 AS logged_in,
    false AS debug,
    shown,
    CASE WHEN shown THEN '6' WHEN u[6] < 0.8 THEN '2.1' WHEN u[6] < 0.95 THEN '2.2' ELSE '2.9' END AS status_code,
    '' AS reason,
    campaign AS first_campaign,
    status_code AS first_status_code,
    10 AS file_weight,
    1 AS client_rate,
    'event' AS feed,
    'made-up' AS filename,
    n AS line_number,
    'fundraising' AS campaign_category,
    if(shown, 'fundraising', '') AS banner_category,
    'test_' || campaign_number AS test_identifiers,
    if(u[3] < 0.95, 'wikipedia', 'wiktionary') AS project_family,
    if(shown, 'show', 'hide') AS result,
    if(shown, least(floor(1 / u[8]), 10), NULL) AS banner_count,
    '' AS requested_banner,
    '' AS error_message,
    '' AS campaigns_tried,
    true AS uses_legacy,
    NULL AS not_guaranteed,
    NULL AS alter_function_missing
FROM readers
