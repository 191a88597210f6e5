SELECT min(campaign) AS campaign, min(first_day) AS first_day, max(last_day) AS last_day
FROM (SELECT campaign, min(day) AS first_day, max(day) AS last_day FROM banner_performance_daily GROUP BY campaign)
WHERE campaign <> ''
GROUP BY lower(campaign)
ORDER BY lower(campaign)
