SELECT page, site, sum(views) AS views, sum(views) / nullif(sum(sum(views)) OVER (), 0) AS share,
    sum(bot_views) AS bot_views
FROM traffic_pages_daily
GROUP BY page, site
ORDER BY views DESC, bot_views DESC, page, site
LIMIT 1000
