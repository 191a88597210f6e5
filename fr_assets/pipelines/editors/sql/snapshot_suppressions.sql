-- These name no revision, since a snapshot tells of each one's editor by itself. They hide only the title.
SELECT
    file, filename, line_number, wiki_id, page_id,
    true AS is_suppressed, changed_at, NULL::BIGINT AS last_revision_id, NULL::DATE AS last_edit_day
FROM kept
WHERE may_be_suppressed_page AND page_id IS NOT NULL
