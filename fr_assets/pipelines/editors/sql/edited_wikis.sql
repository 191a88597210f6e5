SELECT
    CAST(date_trunc('month', day) AS DATE) AS dt, wiki_id, domain, min(day) AS first_edit_day,
    count(DISTINCT revision_id) AS edit_count
FROM edit_events
GROUP BY 1, 2, 3
