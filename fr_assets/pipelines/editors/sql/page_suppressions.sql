SELECT
    file, filename, line_number, wiki_id, coalesce(former_page_id, page_id) AS page_id,
    visibility = 'suppress page' AS is_suppressed, changed_at, revision_id AS last_revision_id, day AS last_edit_day
FROM kept
WHERE visibility IN ('suppress page', 'restore page')
