-- Earlier releases stored a request without an agent as a person's, with no crawler.
SELECT day, hour(event_time) AS hour, coalesce(crawler, 'no agent') AS crawler, agent, google_range, mime, mime_class,
    count(*) AS sampled_count, sum(sample_rate) AS scaled_count
FROM requests
WHERE NOT from_edits_log AND (crawler IS NOT NULL OR agent = '-')
GROUP BY day, hour(event_time), coalesce(crawler, 'no agent'), agent, google_range, mime, mime_class
