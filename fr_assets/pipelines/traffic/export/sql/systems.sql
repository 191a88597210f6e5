-- The rows for desktop and mobile versions add up to 100%, and so do those for whole families (G).
WITH systems AS (
    SELECT CASE WHEN device = 'desktop' THEN '-' ELSE 'M' END AS kind, concat_ws(' ', os, os_version) AS name,
        sampled_count
    FROM traffic_clients_daily
    UNION ALL
    SELECT 'G', os, sampled_count FROM traffic_clients_daily
)

SELECT kind, name, sum(sampled_count), share(sum(sampled_count), (SELECT sum(sampled_count) FROM traffic_clients_daily))
FROM systems
GROUP BY kind, name
ORDER BY ALL
