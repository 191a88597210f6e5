SELECT device_code(device), concat_ws('/', browser, browser_version), coalesce(project, 'other'),
    coalesce(language, ''), '',
    sum(sampled_count), share(sum(sampled_count), sum(sum(sampled_count)) OVER ())
FROM traffic_clients_daily
GROUP BY 1, 2, 3, 4
ORDER BY ALL
