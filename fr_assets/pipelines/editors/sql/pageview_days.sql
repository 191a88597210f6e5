SELECT DISTINCT CAST(date_trunc('month', day) AS DATE) AS dt, day FROM pageviews
