WITH links AS (
    SELECT min(utm_source) AS spelled, link_id, count(*) AS unique_clicks, count(*) FILTER (first_in_email) AS firsts
    FROM email_link_clicks
    WHERE ($campaign IS NULL OR lower(utm_campaign) = lower($campaign))
        AND ($banner IS NULL OR lower(utm_source) = lower($banner))
    GROUP BY lower(utm_source), link_id
)

SELECT min(spelled) OVER same_email AS email, sum(firsts) OVER same_email AS donors, link_id, unique_clicks
FROM links
WINDOW same_email AS (PARTITION BY lower(spelled))
ORDER BY donors DESC, email, unique_clicks DESC, link_id
