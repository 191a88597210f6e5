SELECT
    month,
    if(is_running, 'Running', 'Ended') AS state,
    hours_found,
    hours_due,
    sum(view_count) AS raw,
    sum(corrected_count) AS corrected,
    sum(normalized_count) FILTER (NOT is_running) AS normalised
FROM project_views_monthly
JOIN project_view_coverage USING (month)
GROUP BY month, is_running, hours_found, hours_due
ORDER BY month DESC
