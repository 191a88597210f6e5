-- A day counts as found even if it had no view or save. Edits logs tell nothing of views.
WITH found AS (
    SELECT CAST(date_trunc('month', day) AS DATE) AS month,
        count(DISTINCT day) AS save_days, count(DISTINCT CASE WHEN NOT from_edits_log THEN day END) AS view_days
    FROM request_log_spans
    GROUP BY 1
),

summed AS (
    SELECT CAST(date_trunc('month', day) AS DATE) AS month, kind, wiki, project, language, access, country, is_bot,
        sum(sampled_count) AS sampled_count, sum(scaled_count) AS scaled_count
    FROM traffic_countries_daily
    GROUP BY 1, kind, wiki, project, language, access, country, is_bot
),

with_days AS (
    SELECT summed.*, CASE WHEN kind = 'view' THEN view_days ELSE save_days END AS days_found
    FROM summed JOIN found ON found.month = summed.month
)

SELECT *, round(CAST(scaled_count AS DOUBLE) * day(last_day(month)) / days_found) AS full_month_count FROM with_days
