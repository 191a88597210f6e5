-- Inherited counts came without their sample rate, so it is assumed.
SELECT
    min(banner) AS banner,
    sum(coalesce(raw_impressions, impressions / $assumed_weight))::BIGINT AS raw_impressions,
    sum(impressions) AS impressions,
    sum(coalesce(squared_weights, impressions * $assumed_weight)) AS weight_squares,
    sum(gifts) AS gifts,
    coalesce(sum(amount), 0)::DOUBLE AS amount,
    coalesce(sum(squared_amounts), 0)::DOUBLE AS amount_squares,
    min(day) FILTER (impressions > 0) AS first_day,
    max(day) FILTER (impressions > 0) AS last_day,
    bool_or(inherited AND impressions > 0) AS inherited
FROM banner_performance_daily
WHERE banner <> ''
GROUP BY lower(banner)
ORDER BY lower(banner)
