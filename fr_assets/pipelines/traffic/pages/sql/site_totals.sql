SELECT site, sum(views) / nullif(sum(sum(views)) OVER (), 0) AS share,
    sum(views) AS views, sum(bot_views) AS bot_views, sum(requests) AS requests, sum(bytes) AS bytes
FROM traffic_sites_daily
GROUP BY site
ORDER BY views DESC, requests DESC, site
