-- An input holds only the days that are to be computed.
SELECT day, kind, count(*) AS event_count, sum(amount) AS amount
FROM "my_pipeline"
GROUP BY day, kind
