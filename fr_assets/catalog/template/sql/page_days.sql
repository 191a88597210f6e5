-- The table holds only the days that the visitor chose.
SELECT day, sum(event_count) AS event_count, sum(amount) AS amount
FROM my_pipeline_daily
GROUP BY day
ORDER BY day
