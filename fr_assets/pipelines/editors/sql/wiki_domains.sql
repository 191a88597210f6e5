-- A wiki's domain comes from the list of wikis, else from its events and its name, which can outvote a stray event.
WITH edited AS (
    SELECT
        wiki_id,
        min(first_edit_day) AS first_edit_day,
        coalesce(sum(CASE WHEN domain IS NULL THEN edit_count END), 0) AS edits_without_domain,
        replace(regexp_extract(wiki_id, $regular_name, 1), '_', '-') AS language,
        regexp_extract(wiki_id, $regular_name, 2) AS family
    FROM edited_wikis
    GROUP BY wiki_id
),

listed AS (
    SELECT wiki_id, min(domain) AS domain, nullif(max(domain), min(domain)) AS rival_domain FROM wikis GROUP BY wiki_id
),

-- Of Wikimedia's wikis, only these two have a regular name that misleads.
settled AS (
    SELECT wiki_id, domain, rival_domain FROM listed
    UNION ALL
    SELECT wiki_id, domain, CAST(NULL AS VARCHAR) AS rival_domain
    FROM (VALUES ('be_x_oldwiki', 'be-tarask.wikipedia.org'), ('fdcwiki', 'fdc.wikimedia.org')) AS known (wiki_id, domain)
    ANTI JOIN listed USING (wiki_id)
),

-- Such as dewiki and frwiktionary.
named AS (
    SELECT
        wiki_id, edits_without_domain,
        language || '.' || CASE WHEN family = 'wiki' THEN 'wikipedia' ELSE family END || '.org' AS domain
    FROM edited
    ANTI JOIN settled USING (wiki_id)
    WHERE family <> ''
),

-- The host for logging in serves all wikis, and is none's own.
hosts AS (
    SELECT
        wiki_id, domain, sum(edit_count) AS events,
        -- The name that a wiki at this domain would regularly have.
        replace(replace(regexp_replace(domain, '^([a-z-]+)[.]([a-z]+)[.]org$', '\1\2'), '-', '_'), 'wikipedia', 'wiki')
            AS name,
        regexp_extract(domain, $shared_wiki_domain, 1) AS shared_wiki
    FROM edited_wikis
    WHERE domain <> 'auth.wikimedia.org' AND regexp_full_match(domain, '[a-z0-9._-]+(:[0-9]+)?')
    GROUP BY wiki_id, domain
),

-- Another wiki's domain is a stray, whether or not that wiki is loaded. So is a mobile one, which is no project.
judged AS (
    SELECT
        wiki_id, domain, events,
        shared_wiki || 'wiki' = wiki_id AS is_own,
        (regexp_full_match(name, $regular_name) AND name <> wiki_id)
            OR (shared_wiki <> '' AND shared_wiki || 'wiki' <> wiki_id)
            OR domain LIKE '%.m.%' OR domain LIKE 'm.%' AS is_stray
    FROM hosts
),

reported AS (SELECT wiki_id, domain, events, is_own FROM judged WHERE NOT is_stray),

strays AS (SELECT wiki_id, min(domain) AS domain FROM judged WHERE is_stray GROUP BY wiki_id),

-- An edit without a domain, as the history has them, is a vote for the name. It starts with 9, so that a few strays lose.
claims AS (
    SELECT
        coalesce(reported.wiki_id, named.wiki_id) AS wiki_id,
        coalesce(reported.domain, named.domain) AS domain,
        named.wiki_id IS NOT NULL OR coalesce(is_own, false) AS fits_name,
        coalesce(events, 0) AS events,
        coalesce(events, 0) + coalesce(edits_without_domain + 9, 0) AS votes
    FROM reported
    FULL JOIN named ON named.wiki_id = reported.wiki_id AND named.domain = reported.domain
),

-- A domain that another wiki has a better claim to is a stray.
plausible AS (
    SELECT wiki_id, domain, fits_name, events, votes
    FROM claims
    ANTI JOIN settled USING (domain)
    QUALIFY rank() OVER (PARTITION BY domain ORDER BY fits_name DESC, votes DESC) = 1
),

ranked AS (
    SELECT
        wiki_id, domain, fits_name, events,
        row_number() OVER (
            PARTITION BY wiki_id ORDER BY fits_name AND events > 0 DESC, votes DESC, fits_name DESC, domain
        ) AS place
    FROM plausible
),

-- There is doubt if the name was overruled, or if another domain has half as many events.
voted AS (
    SELECT best.wiki_id, best.domain, min(other.domain) AS rival_domain
    FROM ranked AS best
    LEFT JOIN ranked AS other
        ON other.wiki_id = best.wiki_id AND other.place > 1 AND (other.fits_name OR 2 * other.events >= best.events)
    WHERE best.place = 1
    GROUP BY best.wiki_id, best.domain
)

SELECT
    edited.wiki_id,
    coalesce(settled.domain, voted.domain) AS domain,
    CASE WHEN settled.domain IS NULL THEN coalesce(voted.rival_domain, strays.domain) ELSE settled.rival_domain END
        AS rival_domain,
    first_edit_day
FROM edited
LEFT JOIN settled ON settled.wiki_id = edited.wiki_id
LEFT JOIN voted ON voted.wiki_id = edited.wiki_id
LEFT JOIN strays ON strays.wiki_id = edited.wiki_id
