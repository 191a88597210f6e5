-- The current month is taken from the files, not the clock, so that the same files always give the same numbers.
WITH months AS (
    SELECT month, max(hours_found) AS hours_found, 24 * day(last_day(month)) AS hours_in_month,
        24 * (day(max(last_hour)) - 1) + hour(max(last_hour)) + 1 AS hours_so_far,
        month = max(month) OVER () AS is_latest
    FROM project_views_found
    GROUP BY month
)

SELECT month, hours_found, CASE WHEN is_latest THEN hours_so_far ELSE hours_in_month END AS hours_due,
    is_latest AND hours_so_far < hours_in_month AS is_running
FROM months
