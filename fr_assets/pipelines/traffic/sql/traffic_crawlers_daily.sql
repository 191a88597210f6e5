SELECT day, hour(event_time) AS hour, crawler, agent, google_range, mime, mime_class,
    count(*) AS sampled_count, sum(sample_rate) AS scaled_count
FROM requests
WHERE NOT from_edits_log AND crawler IS NOT NULL
GROUP BY day, hour(event_time), crawler, agent, google_range, mime, mime_class
