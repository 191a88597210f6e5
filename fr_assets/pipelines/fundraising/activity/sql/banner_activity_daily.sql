SELECT
    day,
    campaign, banner, project, language, country, device, bucket, logged_in, shown, status_code, status, reason,
    first_campaign, first_status_code, first_status, first_reason,
    campaign_category, banner_category, test_identifiers, project_family, result, requested_banner,
    error_message, campaigns_tried, uses_legacy, not_guaranteed, alter_function_missing,
    sum(raw_requests) AS raw_requests,
    sum(requests) AS requests
FROM banner_activity_hourly
GROUP BY ALL
