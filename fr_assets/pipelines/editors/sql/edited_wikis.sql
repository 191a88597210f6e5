SELECT
    CAST(date_trunc('month', day) AS DATE) AS dt, wiki_id, domain, min(day) AS first_edit_day,
    count(DISTINCT revision_id) AS edit_count, min(page_id) AS lowest_page_id, max(page_id) AS highest_page_id
FROM edit_events
GROUP BY 1, 2, 3
