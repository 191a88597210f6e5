SELECT day, sum(mobile_views) AS mobile_views, sum(saves) AS saves,
    sum(views) AS views, sum(bot_views) AS bot_views, sum(requests) AS requests, sum(bytes) AS bytes
FROM traffic_sites_daily
GROUP BY day
ORDER BY day
