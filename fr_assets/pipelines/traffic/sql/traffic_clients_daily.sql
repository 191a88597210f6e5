SELECT day, wiki, project, language, device, browser, browser_version, engine, os, os_version, locale, mime_class,
    count(*) AS sampled_count, sum(sample_rate) AS scaled_count
FROM requests
WHERE NOT from_edits_log AND crawler IS NULL AND agent <> '-'
GROUP BY day, wiki, project, language, device, browser, browser_version, engine, os, os_version, locale, mime_class
