SELECT day, site, page,
    sum(CASE WHEN crawler IS NULL THEN sample_rate ELSE 0 END) AS views,
    sum(CASE WHEN crawler IS NOT NULL THEN sample_rate ELSE 0 END) AS bot_views
FROM requests
WHERE page IS NOT NULL AND NOT from_edits_log
GROUP BY day, site, page
