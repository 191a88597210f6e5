SELECT
    min(utm_source) AS email,
    link_id,
    count(*) AS unique_clicks,
    count(*) FILTER (first_in_email) AS first_clicks
FROM email_link_clicks
WHERE ($campaign IS NULL OR lower(utm_campaign) = lower($campaign))
    AND ($banner IS NULL OR lower(utm_source) = lower($banner))
GROUP BY lower(utm_source), link_id
ORDER BY unique_clicks DESC, email, link_id
