-- The latest report about a page holds. Of two in one second, the suppression does.
WITH latest AS (
    SELECT wiki_id, page_id, is_suppressed, changed_at, last_revision_id, last_edit_day
    FROM page_suppressions
    QUALIFY row_number() OVER (
        PARTITION BY wiki_id, page_id ORDER BY changed_at DESC, is_suppressed DESC, last_revision_id DESC, last_edit_day
    ) = 1
)

-- Page ids rise with time, so this leaves out the months before the page was made, and they do not become stale.
SELECT DISTINCT months.dt, latest.wiki_id, page_id, changed_at, last_revision_id, last_edit_day
FROM latest
JOIN edited_wikis AS months ON months.wiki_id = latest.wiki_id
WHERE is_suppressed AND months.dt <= last_edit_day AND page_id BETWEEN lowest_page_id AND highest_page_id
