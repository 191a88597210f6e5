SELECT
    day, campaign, banner, country, inherited,
    sum(CAST(impressions AS DECIMAL(24, 6))) AS impressions,
    sum(raw_impressions) AS raw_impressions,
    sum(CAST(squared_weights AS DECIMAL(36, 6))) AS squared_weights,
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
FROM banner_performance_hourly
GROUP BY day, campaign, banner, country, inherited
