SELECT user_central_id, 'monthly' AS granularity, CAST(date_trunc('month', dt) AS DATE) AS dt, sum(view_count) AS view_count
FROM pageviews_per_editor_daily
GROUP BY 1, 3
