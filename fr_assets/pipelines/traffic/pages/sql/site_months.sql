SELECT month, max(days_found) AS days_found, round(sum(views) / max(days_found), 1) AS views_a_day,
    sum(views) AS views, sum(bot_views) AS bot_views, sum(requests) AS requests, sum(bytes) AS bytes
FROM traffic_sites_monthly
GROUP BY month
ORDER BY month DESC
