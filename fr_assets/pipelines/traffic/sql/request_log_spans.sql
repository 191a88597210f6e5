SELECT day, filename, from_edits_log, sample_rate,
    min(event_time) AS first_time, max(event_time) AS last_time, count(*) AS sampled_count
FROM requests
GROUP BY day, filename, from_edits_log, sample_rate
