-- A snapshot's suppression names no revision, and takes away only the titles up to its own time.
SELECT CAST(date_trunc('month', day) AS DATE) AS dt, reports.wiki_id, reports.page_id, page_title, named_at
FROM name_reports AS reports
ANTI JOIN suppressed_pages AS suppressed
    ON suppressed.wiki_id = reports.wiki_id AND suppressed.page_id = reports.page_id
    AND (last_revision_id IS NOT NULL OR named_at <= changed_at)
WHERE page_title IS NOT NULL AND reports.page_id IS NOT NULL
QUALIFY row_number() OVER (
    PARTITION BY date_trunc('month', day), reports.wiki_id, reports.page_id
    ORDER BY named_at DESC, revision_id DESC, page_title
) = 1
-- So that looking up a page reads little of each month.
ORDER BY page_id
