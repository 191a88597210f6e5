-- Each file's views in a span of time.
SELECT filename, count(*) FROM landing_events WHERE event_time >= $start AND event_time < $end GROUP BY filename
