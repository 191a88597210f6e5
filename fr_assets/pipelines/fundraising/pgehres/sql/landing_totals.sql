-- Each file's views.
SELECT filename, count(*) FROM landing_events GROUP BY filename
