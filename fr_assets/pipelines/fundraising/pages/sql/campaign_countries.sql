SELECT
    country,
    round(sum(impressions))::BIGINT AS impressions,
    sum(gifts) AS gifts,
    sum(amount) AS amount
FROM banner_performance_hourly
GROUP BY country
ORDER BY amount DESC, impressions DESC, country
