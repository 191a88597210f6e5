WITH months AS (
    SELECT month, max(days_found) AS days_found,
        sum(views) AS views, sum(bot_views) AS bot_views, sum(requests) AS requests, sum(bytes) AS bytes,
        -- The latest day is still filling. It is left out of the average, unless it is the only one.
        coalesce(month = date_trunc('month', $latest_day::DATE), false) AND sum(max(days_found)) OVER () > 1 AS is_open
    FROM traffic_sites_monthly
    GROUP BY month
)

SELECT month, days_found,
    round(if(is_open, (views - $latest_views) / nullif(days_found - 1, 0), views / days_found), 1) AS views_a_day,
    views, bot_views, requests, bytes
FROM months
ORDER BY month DESC
