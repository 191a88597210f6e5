-- A later restoration lifts a suppression, unless it names a revision that was made since: the page was then back
-- already, with the suppressed revisions still hidden. Of two reports in one second, the suppression holds.
SELECT wiki_id, page_id, max(changed_at) AS changed_at, last_revision_id, last_edit_day
FROM page_suppressions AS suppression
WHERE is_suppressed AND NOT EXISTS (
    SELECT 1
    FROM page_suppressions AS restoration
    WHERE NOT restoration.is_suppressed
        AND restoration.wiki_id = suppression.wiki_id AND restoration.page_id = suppression.page_id
        AND restoration.changed_at > suppression.changed_at
        AND restoration.last_revision_id <= suppression.last_revision_id
)
GROUP BY wiki_id, page_id, last_revision_id, last_edit_day
