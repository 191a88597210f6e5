-- Without the first attempt, a campaign that falls back to another would seem to show a banner every time.
WITH attempts AS (
    SELECT day, campaign, banner, country, language, shown, status, reason, false AS fell_back, raw_requests, requests
    FROM banner_activity_daily
    UNION ALL
    SELECT day, first_campaign, '', country, language, false, first_status, first_reason, true, raw_requests, requests
    FROM banner_activity_daily
    WHERE first_campaign <> campaign
)

SELECT
    day, campaign, banner, country, language, shown, status, reason, fell_back,
    sum(raw_requests) AS raw_requests,
    sum(requests) AS requests
FROM attempts
GROUP BY day, campaign, banner, country, language, shown, status, reason, fell_back
