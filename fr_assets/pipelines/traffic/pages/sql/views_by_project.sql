SELECT month, project, sum(views) AS views
FROM project_views
GROUP BY month, project
ORDER BY month DESC, views DESC, project
