-- For checking how referers became origins. A look-alike is an external site with a Wikimedia name in its host.
WITH counted AS (
    SELECT source, origin || CASE WHEN source = 'external' THEN suffix ELSE '' END AS simplified, referer_site, referer,
        count(*) AS lines
    FROM private_requests
    JOIN requests USING (filename, line_number)
    WHERE referer <> '-' AND NOT from_edits_log
    GROUP BY ALL
),

listed AS (
    SELECT source AS section, referer_site AS key, lines FROM counted
    UNION ALL
    SELECT 'unsimplified', referer, lines FROM counted WHERE source = 'external'
    UNION ALL
    SELECT 'simplified', simplified, lines FROM counted WHERE source = 'external'
    UNION ALL
    SELECT 'look-alikes', referer_site, lines
    FROM counted WHERE source = 'external' AND regexp_matches(referer_site, 'wik[it]')
)

SELECT section, key, sum(lines) AS lines FROM listed GROUP BY section, key
