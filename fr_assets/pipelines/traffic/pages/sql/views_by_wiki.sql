SELECT
    project,
    language,
    sum(views) AS combined,
    coalesce(sum(views) FILTER (access = 'desktop'), 0) AS desktop,
    coalesce(sum(views) FILTER (access = 'mobile'), 0) AS mobile,
    combined / nullif(sum(combined) OVER (), 0) AS share,
    state
FROM project_views
WHERE month = (SELECT max(month) FROM project_views)
GROUP BY state, project, language
ORDER BY combined DESC, project, language
