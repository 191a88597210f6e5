-- A predecessor's part of each cell. Its tables allow NULL nearly everywhere.
SELECT
    CAST(timestamp AS DATE) AS day,
    date_trunc('minute', timestamp) AS minute,
    coalesce(banner, '') AS banner,
    coalesce(campaign, '') AS campaign,
    coalesce(project, '') AS project,
    coalesce(language, '') AS language,
    upper(coalesce(nullif(country, ''), 'XX')) AS country,
    sum(amount) AS impressions
FROM history
WHERE amount > 0
GROUP BY 1, 2, 3, 4, 5, 6, 7
