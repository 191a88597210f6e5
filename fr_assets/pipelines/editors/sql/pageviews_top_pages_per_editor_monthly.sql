WITH monthly AS (
    SELECT user_central_id, CAST(date_trunc('month', day) AS DATE) AS dt, wiki_id, page_id, sum(view_count) AS view_count
    FROM pageviews_per_editor_per_page
    GROUP BY 1, 2, 3, 4
),

-- Ties at the cut-off are broken by wiki, then page id.
kept AS (
    SELECT * FROM monthly
    QUALIFY row_number() OVER (PARTITION BY user_central_id, dt ORDER BY view_count DESC, wiki_id, page_id) <= $top_k
)

SELECT
    user_central_id, dt, wiki_id, page_id,
    rank() OVER (PARTITION BY user_central_id, dt ORDER BY view_count DESC) AS rank,
    $top_k AS top_k,
    view_count
FROM kept
