-- The unfinished month would look like a drop, so it is left out unless it is the only month.
SELECT
    month,
    project,
    language,
    access,
    CASE $count WHEN 'raw' THEN view_count WHEN 'corrected' THEN corrected_count ELSE normalized_count END AS views
FROM project_views_monthly
WHERE month NOT IN (SELECT month FROM project_view_coverage WHERE is_running)
    OR NOT EXISTS (FROM project_view_coverage WHERE NOT is_running)
