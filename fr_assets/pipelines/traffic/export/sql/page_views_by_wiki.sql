-- The Report Card uses a code for each language project, and "wx" for all other wikis.
WITH coded AS (
    SELECT *,
        CASE project
            WHEN 'wikipedia' THEN 'wp' WHEN 'wikibooks' THEN 'wb' WHEN 'wiktionary' THEN 'wk' WHEN 'wikinews' THEN 'wn'
            WHEN 'wikiquote' THEN 'wq' WHEN 'wikisource' THEN 'ws' WHEN 'wikiversity' THEN 'wv'
            WHEN 'wikivoyage' THEN 'wo' ELSE 'wx'
        END AS code
    FROM project_views_monthly
)

SELECT code,
    CASE
        WHEN code <> 'wx' OR project = 'wikimedia' THEN language
        WHEN project = 'wikimediafoundation' THEN 'foundation'
        ELSE project
    END,
    strftime(month, '%Y-%m'),
    sum(if(access = 'desktop', corrected_count, 0)), sum(if(access = 'mobile', corrected_count, 0)),
    sum(if(access = 'desktop', normalized_count, 0)), sum(if(access = 'mobile', normalized_count, 0))
FROM coded
WHERE month IN (SELECT month FROM project_view_coverage WHERE NOT is_running)
GROUP BY 1, 2, 3
ORDER BY 1, 2, 3
