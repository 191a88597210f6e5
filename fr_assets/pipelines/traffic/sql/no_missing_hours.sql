SELECT strftime(month, '%Y-%m') || ' is corrected for ' || (hours_due - hours_found) || ' missing hourly files of '
    || hours_due
FROM project_view_coverage
WHERE hours_found < hours_due AND month IN (SELECT month FROM project_views_monthly)
ORDER BY month DESC
