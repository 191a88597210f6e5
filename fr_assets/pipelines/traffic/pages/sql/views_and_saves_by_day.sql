SELECT
    day,
    coalesce(sum(scaled_count) FILTER (kind = 'view' AND NOT is_bot), 0) AS views,
    coalesce(sum(scaled_count) FILTER (kind = 'save' AND NOT is_bot), 0) AS saves,
    coalesce(sum(scaled_count) FILTER (kind = 'view' AND is_bot), 0) AS bot_views,
    coalesce(sum(scaled_count) FILTER (kind = 'save' AND is_bot), 0) AS bot_saves
FROM traffic_countries_daily
GROUP BY day
ORDER BY day
