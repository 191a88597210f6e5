WITH corrected AS (
    SELECT found.month, project, language, access, view_count,
        round(CAST(view_count AS DOUBLE) * coverage.hours_due / coverage.hours_found) AS corrected_count
    FROM project_views_found AS found
    JOIN project_view_coverage AS coverage ON coverage.month = found.month
)

SELECT *, round(corrected_count * 30 / day(last_day(month))) AS normalized_count FROM corrected
