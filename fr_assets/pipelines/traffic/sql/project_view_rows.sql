-- "code - views bytes". A code is a subdomain, a mark for the mobile site, and a suffix for the project: en.m.b.
WITH split AS (
    SELECT origin, stamp,
        -- An empty code may be written with or without quotes.
        regexp_split_to_array(regexp_replace(trim(line, ' ' || chr(9)), '^(-\s+\d+\s+\d+)$', '"" \1'), '\s+') AS fields
    FROM lines
),

coded AS (
    SELECT *,
        CASE
            -- Wikimedia's job has no suffix for Wikifunctions, and so writes its desktop and mobile views with no code.
            WHEN fields[1] = '""' THEN {language: 'www', mark: '', suffix: 'wf'}
            -- The mobile site of a wiki without a subdomain, such as Wikidata's m.wd.
            WHEN regexp_full_match(lower(fields[1]), '(?:m|zero)(?:\.[a-z]+)?')
                THEN {language: 'www', mark: 'm', suffix: split_part(lower(fields[1]), '.', 2)}
            ELSE regexp_extract(
                lower(fields[1]), '^([a-z0-9-]{1,40})(?:\.(m|zero))??(?:\.([a-z]+))?$', ['language', 'mark', 'suffix']
            )
        END AS code
    FROM split
),

-- A final ".m" means mobile Wikipedia after a Wikipedia's subdomain, and otherwise wikimedia.org. ".mw" is the
-- mobile sites of all projects together, which are counted as Wikipedia.
placed AS (
    SELECT *,
        CASE
            WHEN code.suffix IN ('m', 'mw', 'zero')
                AND (list_contains($no_wikipedias, code.language) OR NOT regexp_full_match(code.language, $edition))
                OR code.mark <> '' AND code.suffix = 'm'
                THEN 'wikimedia'
            WHEN code.suffix IN ('', 'm', 'mw', 'zero') THEN 'wikipedia'
            ELSE ($projects::VARCHAR[])[list_position($suffixes::VARCHAR[], code.suffix)]
        END AS project
    FROM coded
)

SELECT origin,
    CASE
        WHEN len(fields) <> 4 OR fields[2] <> '-' THEN 'line is not "code - views bytes"'
        WHEN code.language = '' THEN 'code is not that of a wiki'
        WHEN whole_number(fields[3]) IS NULL OR whole_number(fields[3]) > 100000000000
            THEN 'views is not a whole number up to 100,000,000,000'
    END AS invalid,
    CASE WHEN project IS NULL THEN 'unknown project' END AS ignored,
    NULL AS event_id,
    -- The name marks the end of the hour, give or take the seconds that rotation took.
    date_trunc('hour', stamp - INTERVAL 30 MINUTE) AS hour_start,
    CAST(date_trunc('month', stamp - INTERVAL 30 MINUTE) AS DATE) AS month,
    project, code.language AS language,
    CASE
        WHEN code.mark <> '' OR code.suffix IN ('mw', 'zero') OR code.suffix = 'm' AND project = 'wikipedia'
            THEN 'mobile'
        ELSE 'desktop'
    END AS access,
    whole_number(fields[3]) AS view_count
FROM placed
