-- Both series were published in 2015 and 2016. "projectviews" sorts after "projectcounts", and so wins.
WITH chosen AS (
    SELECT month, hour_start, max(filename) AS filename FROM project_views_hourly GROUP BY month, hour_start
),

found AS (
    SELECT month, count(*) AS hours_found, max(hour_start) AS last_hour FROM chosen GROUP BY month
)

SELECT hourly.month, project, language, access, sum(view_count) AS view_count, hours_found, last_hour
FROM project_views_hourly AS hourly
JOIN chosen ON chosen.filename = hourly.filename
JOIN found ON found.month = hourly.month
GROUP BY hourly.month, project, language, access, hours_found, last_hour
