-- All of each banner's impressions and gifts, compared or not.
SELECT
    min(banner) AS banner,
    lower(banner) AS key,
    sum(coalesce(raw_impressions, impressions / $assumed_weight))::BIGINT AS raw_impressions,
    sum(impressions) AS impressions,
    sum(gifts) AS gifts,
    coalesce(sum(gifts) FILTER (country = 'XX'), 0) AS gifts_without_country,
    coalesce(sum(impressions) FILTER (country = 'XX'), 0) AS impressions_without_country,
    coalesce(sum(withheld_gifts), 0) AS withheld_gifts,
    coalesce(sum(amount), 0)::DOUBLE AS amount,
    coalesce(sum(impressions) FILTER (hour > $covered_until OR day NOT IN (SELECT unnest($covered_days::DATE[]))), 0)
        AS uncovered_impressions,
    min(hour) FILTER (impressions > 0) AS first_hour,
    max(hour) FILTER (impressions > 0) AS last_hour,
    bool_or(inherited AND impressions > 0) AS inherited
FROM banner_performance_hourly
WHERE banner <> ''
GROUP BY lower(banner)
ORDER BY lower(banner)
