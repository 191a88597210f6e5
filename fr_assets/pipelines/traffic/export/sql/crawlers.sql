SELECT sum(sampled_count), mime,
    agent || CASE
        WHEN google_range IS NOT NULL THEN ' (Google address)'
        WHEN contains(lower(agent), 'googlebot') THEN ' (no Google address)'
        ELSE ''
    END
FROM traffic_crawlers_daily
-- As in the old files, every row names an agent.
WHERE agent <> '-'
GROUP BY 2, 3
ORDER BY 1 DESC, 2, 3
