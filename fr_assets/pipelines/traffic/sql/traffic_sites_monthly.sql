SELECT CAST(date_trunc('month', day) AS DATE) AS month, site, count(DISTINCT day) AS days_found,
    sum(views) AS views, sum(bot_views) AS bot_views, sum(mobile_views) AS mobile_views, sum(saves) AS saves,
    sum(requests) AS requests, sum(bytes) AS bytes
FROM traffic_sites_daily
GROUP BY 1, site
