-- The (editor, page) pairs first seen in these months. Earlier history is streamed, not held in memory.
-- For the latest month, `new_pairs.py` puts only the pairs that it repeats in place of that history.
WITH edited AS (
    SELECT user_central_id, wiki_id, page_id, min(day) AS first_edit_day
    FROM edit_per_editor_per_page_daily
    WHERE day BETWEEN $first_day AND $last_day AND page_id IS NOT NULL
    GROUP BY user_central_id, wiki_id, page_id
    -- Always true. It makes DuckDB expect fewer rows here than in `earlier`, and so build the hash table from these.
    HAVING sum(edit_count) > 0
),

earlier AS (
    SELECT user_central_id, wiki_id, page_id FROM edit_per_editor_per_page_daily WHERE day < $first_day
)

SELECT user_central_id, wiki_id, page_id, first_edit_day
FROM edited
ANTI JOIN earlier USING (user_central_id, wiki_id, page_id)
