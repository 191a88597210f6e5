SELECT day, mime, mime_class, extension, script, arguments, skin, width_range,
    count(*) AS sampled_count, sum(sample_rate) AS scaled_count
FROM requests
WHERE NOT from_edits_log
GROUP BY day, mime, mime_class, extension, script, arguments, skin, width_range
