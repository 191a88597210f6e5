SELECT month, project, sum(views) AS views, state
FROM project_views
GROUP BY month, state, project
ORDER BY month DESC, views DESC, project
