SELECT user_central_id, 'daily' AS granularity, day AS dt, sum(view_count) AS view_count
FROM pageviews_per_editor_per_page
GROUP BY user_central_id, day
