-- Case variants are merged in a second step, since lower-casing every row would be slow.
WITH spelled AS (
    SELECT
        campaign,
        banner,
        sum(impressions) AS shown,
        sum(landing_views) AS landing_views,
        sum(clicks) AS clicks,
        sum(gifts) AS given,
        sum(amount) AS amount
    FROM banner_performance_hourly
    GROUP BY campaign, banner
)

SELECT
    min(campaign) AS campaign,
    min(banner) AS banner,
    round(sum(shown))::BIGINT AS impressions,
    sum(landing_views) AS landing_views,
    sum(clicks) AS clicks,
    sum(given) AS gifts,
    sum(amount) AS amount,
    1000 * sum(given) / nullif(sum(shown), 0) AS gifts_per_thousand,
    1000 * sum(amount) / nullif(sum(shown), 0) AS amount_per_thousand
FROM spelled
GROUP BY lower(campaign), lower(banner)
ORDER BY amount DESC, impressions DESC, landing_views DESC, campaign, banner
