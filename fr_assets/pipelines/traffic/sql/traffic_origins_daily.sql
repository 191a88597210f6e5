SELECT day, source, origin, suffix, mime_class,
    count(*) AS sampled_count, sum(sample_rate) AS scaled_count
FROM requests
WHERE NOT from_edits_log
GROUP BY day, source, origin, suffix, mime_class
