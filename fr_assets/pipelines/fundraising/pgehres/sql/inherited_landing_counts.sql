-- A predecessor's views by minute. Its tables allow NULL nearly everywhere.
SELECT
    CAST(timestamp AS DATE) AS day,
    date_trunc('minute', timestamp) AS minute,
    coalesce(landingpage, '') AS landingpage,
    coalesce(utm_source, '') AS utm_source,
    coalesce(utm_campaign, '') AS utm_campaign,
    coalesce(utm_medium, '') AS utm_medium,
    coalesce(project, '') AS project,
    coalesce(language, '') AS language,
    upper(coalesce(nullif(country, ''), 'XX')) AS country,
    count(*) AS views
FROM history
GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9
