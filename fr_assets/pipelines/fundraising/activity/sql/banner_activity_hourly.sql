SELECT
    day, hour,
    campaign, banner, project, language, country, device, bucket, logged_in, shown, status_code, status, reason,
    first_campaign, first_status_code, first_status, first_reason,
    campaign_category, banner_category, test_identifiers, project_family, result, requested_banner,
    error_message, campaigns_tried, uses_legacy, not_guaranteed, alter_function_missing,
    sum(raw_requests) AS raw_requests,
    -- DECIMAL, so that the sum is the same in any order.
    sum(CAST(requests AS DECIMAL(24, 6))) AS requests
FROM banner_slices_hourly
GROUP BY ALL
