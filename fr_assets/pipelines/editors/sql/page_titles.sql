WITH reports AS (
    SELECT CAST(date_trunc('month', day) AS DATE) AS dt, wiki_id, page_id, page_title, named_at, revision_id
    FROM name_reports
    WHERE page_title IS NOT NULL AND page_id IS NOT NULL
)

SELECT dt, wiki_id, page_id, page_title, named_at
FROM reports
ANTI JOIN suppressed_pages USING (dt, wiki_id, page_id)
QUALIFY row_number() OVER (PARTITION BY dt, wiki_id, page_id ORDER BY named_at DESC, revision_id DESC, page_title) = 1
-- So that looking up a page reads little of each month.
ORDER BY page_id
