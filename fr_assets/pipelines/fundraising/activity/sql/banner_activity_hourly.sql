SELECT
    day, date_trunc('hour', minute) AS hour, campaign, banner, project, language, country, shown, status, reason,
    first_campaign, first_status, first_reason,
    sum(raw_requests) AS raw_requests,
    -- DECIMAL, so that the sum is the same in any order.
    sum(CAST(requests AS DECIMAL(24, 6))) AS requests
FROM banner_activity
GROUP BY
    day, date_trunc('hour', minute), campaign, banner, project, language, country, shown, status, reason,
    first_campaign, first_status, first_reason
