-- A banner that asks for consent to e-mail adds the answer to its own name. But a banner's real name may end in the same
-- way, so the ending stays if the campaign has lately shown a banner of that full name.
WITH names AS (
    SELECT day, campaign, banner, min(shown_campaign) AS shown_campaign, min(shown_banner) AS shown_banner
    FROM banner_counts_hourly
    GROUP BY day, campaign, banner
),

spellings AS (
    SELECT
        names.day, names.campaign, names.banner AS logged_banner, names.shown_campaign, names.shown_banner,
        CASE
            WHEN count(shown.day) > 0 THEN names.banner ELSE regexp_replace(names.banner, '_optIn[01]$', '', 'i')
        END AS banner
    FROM names
    LEFT JOIN shown_banners AS shown
        ON shown.campaign = lower(names.campaign) AND shown.banner = lower(names.banner)
        AND date_diff('day', shown.day, names.day) BETWEEN -1 AND $shown_days
    GROUP BY names.day, names.campaign, names.banner, names.shown_campaign, names.shown_banner
),

-- Names ignore case, as in MySQL. A day uses one spelling of each, from its impressions if any.
chosen AS (
    SELECT
        day, campaign, logged_banner,
        coalesce(min(shown_campaign) OVER same_campaign, min(campaign) OVER same_campaign) AS chosen_campaign,
        coalesce(min(shown_banner) OVER same_banner, min(banner) OVER same_banner) AS chosen_banner
    FROM spellings
    WINDOW same_campaign AS (PARTITION BY day, lower(campaign)), same_banner AS (PARTITION BY day, lower(banner))
)

SELECT
    counts.day, hour, country, language, inherited, chosen_campaign AS campaign, chosen_banner AS banner,
    sum(CAST(impressions AS DECIMAL(24, 6))) AS impressions,
    sum(raw_impressions) AS raw_impressions,
    sum(CAST(squared_weights AS DECIMAL(36, 6))) AS squared_weights,
    sum(CAST(impression_minutes AS DECIMAL(24, 6))) AS impression_minutes,
    sum(landing_views) AS landing_views,
    sum(clicks) AS clicks,
    sum(gifts) AS gifts,
    sum(amount) AS amount,
    sum(squared_amounts) AS squared_amounts,
    coalesce(sum(withheld_gifts), 0) AS withheld_gifts,
    coalesce(sum(refunded_gifts), 0) AS refunded_gifts,
    coalesce(sum(refunded_amount), 0) AS refunded_amount,
    coalesce(sum(instalments), 0) AS instalments,
    coalesce(sum(instalment_amount), 0) AS instalment_amount
FROM banner_counts_hourly AS counts
JOIN chosen
    ON chosen.day = counts.day
    AND chosen.campaign IS NOT DISTINCT FROM counts.campaign
    AND chosen.logged_banner IS NOT DISTINCT FROM counts.banner
GROUP BY counts.day, hour, country, language, inherited, chosen_campaign, chosen_banner
