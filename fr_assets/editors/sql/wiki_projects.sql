-- A wiki's project comes from the domain in its events, else from a regular name such as dewiki or frwiktionary.
WITH wikis AS (
    SELECT
        wiki_id,
        min(first_edit_day) AS first_edit_day,
        replace(regexp_extract(wiki_id, $regular_name, 1), '_', '-') AS language,
        regexp_extract(wiki_id, $regular_name, 2) AS family
    FROM edited_wikis
    GROUP BY wiki_id
),

-- The earliest, so that nothing in today's events changes earlier days.
reported AS (
    SELECT wiki_id, domain, row_number() OVER (PARTITION BY wiki_id ORDER BY first_edit_day, domain) AS position
    FROM edited_wikis
    WHERE domain IS NOT NULL
)

SELECT
    wikis.wiki_id,
    coalesce(
        regexp_replace(regexp_replace(reported.domain, '^www[.]', ''), '[.]org$', ''),
        CASE WHEN family = 'wiki' THEN language || '.wikipedia' WHEN family <> '' THEN language || '.' || family END
    ) AS project,
    first_edit_day
FROM wikis
LEFT JOIN reported ON reported.wiki_id = wikis.wiki_id AND reported.position = 1
