-- A wiki's project comes from its domain in the list of wikis, else in its events, else from a regular name such as
-- dewiki or frwiktionary.
WITH edited AS (
    SELECT
        wiki_id,
        min(first_edit_day) AS first_edit_day,
        replace(regexp_extract(wiki_id, $regular_name, 1), '_', '-') AS language,
        regexp_extract(wiki_id, $regular_name, 2) AS family
    FROM edited_wikis
    GROUP BY wiki_id
),

listed AS (
    SELECT wiki_id, min(domain) AS domain FROM wikis GROUP BY wiki_id
),

-- Use the earliest reported domain, so that new events cannot change earlier days.
reported AS (
    SELECT wiki_id, domain, row_number() OVER (PARTITION BY wiki_id ORDER BY first_edit_day, domain) AS position
    FROM edited_wikis
    WHERE domain IS NOT NULL
)

SELECT
    edited.wiki_id,
    coalesce(
        regexp_replace(regexp_replace(coalesce(listed.domain, reported.domain), '^www[.]', ''), '[.]org$', ''),
        CASE WHEN family = 'wiki' THEN language || '.wikipedia' WHEN family <> '' THEN language || '.' || family END
    ) AS project,
    first_edit_day
FROM edited
LEFT JOIN listed ON listed.wiki_id = edited.wiki_id
LEFT JOIN reported ON reported.wiki_id = edited.wiki_id AND reported.position = 1
