-- The pairs of editor and page that are new in these months.
WITH edited AS (
    SELECT user_central_id, wiki_id, page_id, min(day) AS first_edit_day
    FROM edit_per_editor_per_page_daily
    WHERE day BETWEEN $first_day AND $last_day AND page_id IS NOT NULL
    GROUP BY user_central_id, wiki_id, page_id
),

earlier AS (
    SELECT user_central_id, wiki_id, page_id, day FROM edit_per_editor_per_page_daily WHERE day < $first_day
)

-- This way round, history only streams past the new pairs. For an anti join DuckDB would hold all of it.
SELECT edited.user_central_id, edited.wiki_id, edited.page_id, edited.first_edit_day
FROM earlier
RIGHT JOIN edited
    ON edited.user_central_id = earlier.user_central_id
    AND edited.wiki_id = earlier.wiki_id
    AND edited.page_id = earlier.page_id
WHERE earlier.day IS NULL
