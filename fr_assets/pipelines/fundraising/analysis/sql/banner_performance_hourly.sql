-- Names ignore case, as in MySQL. A day uses one spelling of each, from its impressions if any.
WITH spellings AS (
    SELECT day, campaign, banner, min(shown_campaign) AS shown_campaign, min(shown_banner) AS shown_banner
    FROM banner_counts_hourly
    GROUP BY day, campaign, banner
),

chosen AS (
    SELECT
        day, campaign, banner,
        coalesce(min(shown_campaign) OVER same_campaign, min(campaign) OVER same_campaign) AS chosen_campaign,
        coalesce(min(shown_banner) OVER same_banner, min(banner) OVER same_banner) AS chosen_banner
    FROM spellings
    WINDOW same_campaign AS (PARTITION BY day, lower(campaign)), same_banner AS (PARTITION BY day, lower(banner))
)

SELECT
    counts.day, hour, country, language, inherited, chosen_campaign AS campaign, chosen_banner AS banner,
    impressions, raw_impressions, squared_weights, landing_views, clicks, gifts, amount, squared_amounts
FROM banner_counts_hourly AS counts
JOIN chosen
    ON chosen.day = counts.day
    AND chosen.campaign IS NOT DISTINCT FROM counts.campaign
    AND chosen.banner IS NOT DISTINCT FROM counts.banner
