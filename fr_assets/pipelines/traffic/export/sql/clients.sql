-- Three kinds of row: a browser's version, an engine (E), and a browser over all its versions (G).
WITH clients AS (
    SELECT *, sum(sampled_count) OVER (PARTITION BY mime_class) AS of_class FROM traffic_clients_daily
)

SELECT NULL, device_code(device), concat_ws('/', browser, browser_version), mime_class,
    sum(sampled_count), share(sum(sampled_count), max(of_class))
FROM clients GROUP BY 2, 3, 4
UNION ALL
SELECT 'E', NULL, engine, NULL, sum(sampled_count), NULL FROM clients WHERE engine IS NOT NULL GROUP BY engine
UNION ALL
SELECT 'G', device_code(device), browser, mime_class, sum(sampled_count), share(sum(sampled_count), max(of_class))
FROM clients GROUP BY 2, 3, 4
ORDER BY ALL NULLS FIRST
