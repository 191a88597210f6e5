SELECT
    month,
    sum(views) AS combined,
    coalesce(sum(views) FILTER (access = 'desktop'), 0) AS desktop,
    coalesce(sum(views) FILTER (access = 'mobile'), 0) AS mobile,
    mobile / nullif(combined, 0) AS mobile_share,
    state
FROM project_views
GROUP BY month, state
ORDER BY month DESC
