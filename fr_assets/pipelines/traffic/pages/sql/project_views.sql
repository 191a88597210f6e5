-- The running month would look like a drop, so it is left out unless it is the only month.
-- Then it has the views that were counted: a part of a month cannot be normalised to 30 days.
SELECT
    month,
    if(is_running, 'Running', 'Ended') AS state,
    project,
    language,
    access,
    CASE
        WHEN is_running OR $count = 'raw' THEN view_count
        WHEN $count = 'corrected' THEN corrected_count
        ELSE normalized_count
    END AS views
FROM project_views_monthly
JOIN project_view_coverage USING (month)
QUALIFY NOT is_running OR bool_and(is_running) OVER ()
