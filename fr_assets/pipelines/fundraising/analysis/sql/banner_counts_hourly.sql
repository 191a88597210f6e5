-- Both feeds report the same page views. Where both cover a campaign's minute, the beacon alone counts.
WITH beacon_minutes AS (
    SELECT DISTINCT date_trunc('minute', event_time) AS minute, campaign FROM banner_events WHERE feed = 'beacon'
),

impressions AS (
    SELECT
        date_trunc('hour', event_time) AS hour, events.campaign, banner, country, language,
        minute(event_time) AS minute_of_hour,
        CASE WHEN $divide_by_client_rate THEN file_weight / coalesce(client_rate, 1) ELSE file_weight END AS weight
    FROM banner_events AS events
    LEFT JOIN beacon_minutes
        ON beacon_minutes.minute = date_trunc('minute', event_time) AND beacon_minutes.campaign = events.campaign
    WHERE shown AND (feed = 'beacon' OR beacon_minutes.minute IS NULL)
),

-- No key links an impression to a gift, so each kind is totalled by itself. Scaled counts are added as DECIMAL,
-- which gives the same sum in any order.
counts AS (
    SELECT
        hour, campaign, banner, country, language, false AS inherited,
        CAST(count(*) * weight AS DECIMAL(24, 6)) AS impressions,
        count(*) AS raw_impressions,
        CAST(count(*) * weight * weight AS DECIMAL(36, 6)) AS squared_weights,
        CAST(sum(minute_of_hour) * weight AS DECIMAL(24, 6)) AS impression_minutes,
        0 AS landing_views, 0 AS clicks,
        CAST(NULL AS VARCHAR) AS payment, CAST(NULL AS DECIMAL(18, 2)) AS net, CAST(NULL AS DECIMAL(18, 2)) AS refunded
    FROM impressions
    GROUP BY hour, campaign, banner, country, language, weight
    UNION ALL
    SELECT
        date_trunc('hour', event_time), utm_campaign, utm_source, country, language, false,
        0, 0, 0, 0, count(*), 0, NULL, NULL, NULL
    FROM landing_events
    GROUP BY date_trunc('hour', event_time), utm_campaign, utm_source, country, language
    UNION ALL
    SELECT
        date_trunc('hour', ts), utm_campaign, banner, country, language, false,
        0, 0, 0, 0, 0, 1, CASE WHEN contribution_id IS NOT NULL THEN 'gift' ELSE status END, total_amount, refunded_amount
    FROM donations
    UNION ALL
    SELECT
        date_trunc('hour', ts), utm_campaign, banner, country, language, false,
        0, 0, 0, 0, 0, 0, 'instalment', total_amount, NULL
    FROM payments
    WHERE is_instalment AND status = 'completed'
    UNION ALL
    SELECT
        date_trunc('hour', minute), campaign, banner, country, language, true,
        sum(impressions), NULL, NULL, sum(impressions * minute(minute)), 0, 0, NULL, NULL, NULL
    FROM inherited_banner_counts
    GROUP BY date_trunc('hour', minute), campaign, banner, country, language
    UNION ALL
    SELECT
        date_trunc('hour', minute), utm_campaign, utm_source, country, language, true,
        0, NULL, NULL, 0, sum(views), 0, NULL, NULL, NULL
    FROM inherited_landing_counts
    GROUP BY date_trunc('hour', minute), utm_campaign, utm_source, country, language
)

-- Names ignore case and trailing spaces, as in MySQL.
SELECT
    CAST(hour AS DATE) AS day, hour, country, language, inherited,
    min(rtrim(campaign)) AS campaign,
    min(rtrim(split_part(banner, '.', 1))) AS banner,
    min(CASE WHEN impressions > 0 THEN rtrim(campaign) END) AS shown_campaign,
    min(CASE WHEN impressions > 0 THEN rtrim(banner) END) AS shown_banner,
    sum(impressions) AS impressions,
    sum(raw_impressions) AS raw_impressions,
    sum(squared_weights) AS squared_weights,
    sum(impression_minutes) AS impression_minutes,
    sum(landing_views) AS landing_views,
    sum(clicks) AS clicks,
    count(CASE WHEN payment = 'gift' THEN 1 END) AS gifts,
    coalesce(sum(CASE WHEN payment = 'gift' THEN net END), 0) AS amount,
    coalesce(sum(CASE WHEN payment = 'gift' THEN CAST(net AS DECIMAL(19, 2)) * net END), 0) AS squared_amounts,
    count(CASE WHEN payment = 'gift' AND net IS NULL THEN 1 END) AS withheld_gifts,
    count(CASE WHEN payment = 'refunded' THEN 1 END) AS refunded_gifts,
    coalesce(sum(refunded), 0) AS refunded_amount,
    count(CASE WHEN payment = 'instalment' THEN 1 END) AS instalments,
    coalesce(sum(CASE WHEN payment = 'instalment' THEN net END), 0) AS instalment_amount
FROM counts
GROUP BY hour, country, language, inherited, lower(rtrim(campaign)), lower(rtrim(split_part(banner, '.', 1)))
