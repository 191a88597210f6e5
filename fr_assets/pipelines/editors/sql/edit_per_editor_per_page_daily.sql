-- Streams replay events, and files overlap, so an edit counts once by its wiki and revision.
WITH reports AS (
    SELECT
        day, user_central_id, wiki_id, page_id, is_content_page, is_bot,
        row_number() OVER (
            PARTITION BY date_trunc('month', day), wiki_id, revision_id ORDER BY filename DESC, line_number
        ) AS report
    FROM edit_events
    ANTI JOIN hidden_revisions USING (day, wiki_id, revision_id)
)
SELECT day, user_central_id, wiki_id, page_id, count(*) AS edit_count, is_content_page, is_bot
FROM reports
WHERE report = 1
GROUP BY day, user_central_id, wiki_id, page_id, is_content_page, is_bot
