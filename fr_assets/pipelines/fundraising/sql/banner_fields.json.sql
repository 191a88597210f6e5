-- The fields of a CentralNoticeImpression event, not yet validated.
SELECT
    origin, event_time, event_id,
    event.banner, event.campaign, event.project, event.db, event.uselang, event.country,
    event.region, event.device, event.bucket, event.anonymous, event.debug, event.reason,
    event.statusCode AS status_code,
    event.campaignStatuses AS campaign_statuses,
    event.result, event.banner_count,
    event.campaignCategory AS campaign_category,
    event.bannerCategory AS banner_category,
    event.testIdentifiers AS test_identifiers,
    event.requestedBanner AS requested_banner,
    event.errorMsg AS error_message,
    event.campaignCategoryUsesLegacy AS uses_legacy,
    event.bannersNotGuaranteedToDisplay AS not_guaranteed,
    event.alterFunctionMissing AS alter_function_missing,
    coalesce(event.statusCode = '6', false) AS shown,
    -- The number in the file's name is a percentage.
    100 / coalesce(sample_rate, 100) AS file_weight,
    'impressionEventSampleRate' AS client_rate_field,
    event.impressionEventSampleRate AS client_rate,
    'event' AS feed,
    CASE WHEN is_bot THEN 'bot' END AS unwanted,
    NULL AS malformed,
    true AS is_event,
    NULL AS address
FROM capsules
