-- The fields of a CentralNoticeImpression event, not yet validated.
SELECT
    origin, event_time, event_id,
    event.banner, event.campaign, event.project, event.db, event.uselang, event.country,
    event.region, event.device, event.bucket, event.anonymous, event.debug, event.reason,
    event.statusCode AS status_code,
    event.campaignStatuses AS campaign_statuses,
    coalesce(event.statusCode = '6', false) AS shown,
    -- The number in the file's name is a percentage.
    100 / coalesce(sample_rate, 100) AS file_weight,
    'impressionEventSampleRate' AS client_rate_field,
    event.impressionEventSampleRate AS client_rate,
    'event' AS feed,
    CASE WHEN is_bot THEN 'bot' END AS unwanted,
    coalesce(
        malformed,
        not_text(event.banner, line, '$.event.banner'),
        not_text(event.campaign, line, '$.event.campaign'),
        not_text(event.project, line, '$.event.project'),
        not_text(event.db, line, '$.event.db'),
        not_text(event.uselang, line, '$.event.uselang'),
        not_text(event.country, line, '$.event.country'),
        not_text(event.region, line, '$.event.region'),
        not_text(event.device, line, '$.event.device'),
        not_text(event.reason, line, '$.event.reason'),
        not_text(event.statusCode, line, '$.event.statusCode')
    ) AS malformed
FROM capsules
