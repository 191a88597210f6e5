SELECT
    user_central_id, day,
    CASE WHEN is_content_page THEN 'content' ELSE 'non_content' END AS page_type,
    sum(edit_count) AS edit_count
FROM edit_per_editor_per_page_daily
GROUP BY user_central_id, day, is_content_page
