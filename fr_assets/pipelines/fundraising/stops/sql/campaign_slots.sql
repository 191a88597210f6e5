-- First by minute and sample rate, so that little is computed for each event.
WITH views AS (
    SELECT
        date_trunc('minute', event_time) AS minute, campaign, feed, shown, file_weight,
        min(event_time) AS first_time, max(event_time) AS last_time, count(*) AS logged,
        -- DECIMAL, so that the sum is the same in any order.
        CAST(count(*) * file_weight / coalesce(client_rate, 1) AS DECIMAL(30, 6)) AS scaled
    FROM banner_events
    WHERE NOT debug
    GROUP BY date_trunc('minute', event_time), campaign, feed, shown, file_weight, client_rate
),

counts AS (
    SELECT
        minute, campaign, feed, '' AS export, first_time, last_time, logged, scaled, file_weight, shown, 0 AS gifts
    FROM views
    UNION ALL
    -- A row without a gift, or from an e-mail, still shows what time its export covers.
    SELECT
        date_trunc('minute', ts), coalesce(utm_campaign, ''), 'export', filename, ts, ts, 0, 0, NULL, false,
        CASE WHEN contribution_id IS NULL OR lower(utm_medium) = 'email' THEN 0 ELSE 1 END
    FROM donations
),

slotted AS (
    SELECT *, minute - (extract(minute FROM minute) % 15) * INTERVAL 1 MINUTE AS slot FROM counts
)

-- Names ignore case and trailing spaces, as in MySQL.
SELECT
    CAST(slot AS DATE) AS day, slot, min(rtrim(campaign)) AS campaign, feed, export,
    min(first_time) AS first_time,
    max(last_time) AS last_time,
    sum(logged) AS raw_requests,
    sum(scaled) AS requests,
    max(file_weight) AS file_weight,
    sum(CASE WHEN shown THEN logged ELSE 0 END) AS raw_impressions,
    sum(CASE WHEN shown THEN scaled ELSE 0 END) AS impressions,
    sum(gifts) AS gifts
FROM slotted
GROUP BY slot, lower(rtrim(campaign)), feed, export
