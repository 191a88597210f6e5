-- Everything that the reports count by. Each distinct agent, host and mime type is looked up once.
WITH agents AS (
    SELECT logged_agent, agent, is_spider(decoded) AS is_bot,
        contains(lower(decoded), 'google') AS names_google, contains(lower(decoded), 'googlebot') AS names_googlebot,
        contains(decoded, 'WikipediaApp') AS is_wikipedia_app,
        -- One release for iOS had another name.
        regexp_matches(decoded, 'WikipediaApp|Wikipedia/5\.0\.') AS is_any_app, describe_agent(agent) AS client
    FROM (
        SELECT logged_agent, coalesce(nullif(trim(percent_decoded(logged_agent)), ''), '-') AS decoded,
            without_contacts(decoded) AS agent
        FROM (SELECT DISTINCT logged_agent FROM kept)
    )
),

hosts AS (
    SELECT authority, site, host_of(authority) AS host,
        CASE
            WHEN site = '' THEN describe_site(host_of(authority))
            ELSE struct_update(describe_site(''), wiki := site, mobile_wiki := site, project := site)
        END AS described
    FROM (SELECT DISTINCT authority, site FROM kept)
),

referers AS (
    SELECT referer_authority, site, host_of(lower(ltrim(referer_authority, '/'))) AS host,
        CASE WHEN starts_with(referer_authority, '/') THEN describe_app(host) ELSE describe_origin(host) END AS origin,
        CASE
            WHEN without_www(host) = without_www(site) THEN site
            ELSE listed_site(host, $sites::VARCHAR[], $sites_without_www::VARCHAR[])
        END AS own_site
    FROM (SELECT DISTINCT referer_authority, site FROM kept)
),

-- To one's own sites, only they are internal, and Wikipedia is a site like any other.
origins AS MATERIALIZED (
    SELECT referer_authority, site,
        CASE
            WHEN site = '' THEN origin
            WHEN own_site IS NOT NULL THEN
                {source: 'internal', origin: own_site, suffix: '', referer_site: own_site, referer_class: 'internal'}
            WHEN origin.source = 'internal' THEN describe_outside_origin(host)
            ELSE origin
        END AS came_from
    FROM referers
),

-- Materialized, or DuckDB would move the regex above the join and run it for every request.
types AS MATERIALIZED (
    SELECT content_type,
        coalesce(nullif(regexp_extract(lower(content_type), '^[\w.+-]+/[\w.+-]+'), ''), '-') AS logged_mime,
        -- The REST API gives its HTML a profile.
        contains(content_type, 'profile=') AS has_profile
    FROM (SELECT DISTINCT content_type FROM kept)
),

joined AS (
    SELECT kept.*,
        agent, is_bot, names_google, names_googlebot, is_wikipedia_app, is_any_app, host, logged_mime, has_profile,
        described.is_mobile_host OR tag(analytics, 'ismobile') = '1' AS is_mobile_site,
        host = 'upload.wikimedia.org' AS is_upload,
        unnest(client), unnest(described), unnest(came_from),
        substr(text_before(url, '?'), strpos(url, '/') + 2 + length(authority)) AS path,
        text_after(url, '?') AS query,
        CASE
            WHEN regexp_matches(address, $google_first_octet)
            THEN in_networks(address, $google_networks::BIGINT[][]) ELSE false
        END AS at_google
    FROM kept
    JOIN agents USING (logged_agent)
    JOIN hosts USING (authority, site)
    JOIN origins USING (referer_authority, site)
    JOIN types USING (content_type)
),

named AS (
    SELECT *,
        -- Varnish logged no type for the pages of the mobile site.
        CASE
            WHEN logged_mime = '-' AND is_mobile_host AND NOT is_terminator
                AND (starts_with(path, '/wiki/') OR path = '/w/index.php')
            THEN 'text/html' ELSE logged_mime
        END AS mime,
        -- An article has no file name, even if it is called Node.js.
        CASE
            WHEN site <> '' THEN CASE WHEN is_article(path) THEN '' ELSE parse_filename(path, 'forward_slash') END
            WHEN project IS NOT NULL AND NOT is_upload AND regexp_matches(path, '^/(?:wiki|view|(?:zh|sr)(?:-\w+)?|w/index\.php)/') THEN ''
            ELSE parse_filename(path, 'forward_slash')
        END AS file_name
    FROM joined
),

typed AS (
    SELECT *, CASE WHEN contains(file_name, '.') THEN split_part(file_name, '.', -1) END AS ending,
        -- A thumbnail is named 220px-Name.jpg, or page1-220px-Name.pdf.jpg.
        CASE WHEN is_upload AND contains(file_name, 'px-') THEN
            CAST(try_cast(split_part(text_before(file_name, 'px-'), '-', -1) AS USMALLINT) AS INTEGER) // 20 * 20
        END AS least_width,
        CASE
            WHEN page IS NOT NULL THEN is_site_view(path, query)
            WHEN is_terminator OR NOT is_counted THEN false
            ELSE is_page_view(status, mime = 'text/html' AND NOT has_profile, path, query, analytics, is_wikipedia_app)
        END AS is_view
    FROM named
)

SELECT file, CAST(event_time AS DATE) AS day, event_time, server, sequence_number, sample_rate, from_edits_log,
    method, status, mime,
    CASE
        WHEN mime = 'text/html' THEN 'page'
        WHEN mime IN ('image/gif', 'image/png', 'image/jpeg') THEN 'image'
        ELSE 'other'
    END AS mime_class,
    CASE WHEN is_mobile_site OR is_any_app THEN mobile_wiki ELSE wiki END AS wiki, project, language,
    CASE WHEN is_mobile_site OR is_any_app OR site <> '' AND device <> 'desktop' THEN 'mobile' ELSE 'desktop' END AS access,
    CASE
        WHEN tagged_country IS NULL AND is_public THEN coalesce(country_of(address), '--')
        ELSE coalesce(tagged_country, '--')
    END AS country,
    CASE
        WHEN is_terminator THEN 'https'
        WHEN is_upload THEN 'upload'
        WHEN host = 'bits.wikimedia.org' THEN 'bits'
        WHEN file_name = 'api.php' THEN 'api'
        WHEN is_mobile_site THEN 'mobile'
        ELSE 'text'
    END AS service,
    is_view, is_edit, is_save,
    -- An edit's time is in the wiki's public history, so keeping the agent would link it to a named person.
    CASE WHEN from_edits_log THEN '-' ELSE agent END AS agent,
    CASE WHEN is_bot THEN bot_name END AS crawler,
    CASE WHEN names_googlebot AND at_google THEN regexp_replace(address, '\.\d+$', '') END AS google_range,
    CASE WHEN starts_with(query, 'seg=') OR contains(query, '&seg=') THEN 'wap' ELSE device END AS device,
    browser, browser_version, engine, os, os_version, locale, source,
    CASE
        WHEN source = 'internal' THEN origin
        WHEN origin = 'google' THEN 'google (by referer)'
        WHEN at_google THEN 'google (by ip)'
        WHEN names_google AND is_bot THEN 'google (by agent)'
        ELSE origin
    END AS origin,
    CASE
        WHEN source = 'external' AND origin <> 'google' AND (at_google OR names_google AND is_bot) THEN ''
        ELSE suffix
    END AS suffix,
    referer_site,
    CASE
        WHEN ending IS NULL THEN 'none'
        WHEN ending IN ('jpg', 'jpeg') THEN 'jp[e]g'
        WHEN regexp_full_match(ending, '[a-z][a-z0-9]{0,9}') THEN ending
        ELSE 'invalid'
    END AS extension,
    CASE WHEN ending IN ('css', 'js', 'php') THEN
        CASE WHEN site = '' OR regexp_full_match(file_name, '[a-z_.-]+') THEN file_name ELSE without_secrets(file_name) END
    END AS script,
    CASE WHEN ending = 'php' OR is_edit THEN masked_arguments(query) ELSE '' END AS arguments,
    CASE WHEN site = '' AND project IS NOT NULL AND starts_with(path, '/skins') THEN
        ltrim(path, '/') || CASE WHEN regexp_full_match(query, '[\w-]{1,30}') THEN '?' || query ELSE '' END
    END AS skin,
    CASE
        WHEN is_upload AND ending IN ('gif', 'jpg', 'jpeg', 'png', 'svg')
        THEN coalesce(least_width || '-' || (least_width + 19), '???')
    END AS width_range,
    CASE WHEN is_upload AND ending IS NOT NULL THEN ltrim(path, '/') END AS upload_path,
    filename, line_number,
    -- Google translates some of its results, and only the arguments tell those from a page that someone typed in.
    CASE
        WHEN referer_site = 'translate.googleusercontent.com' AND regexp_matches(referer, '[?&](?:prev=search|client=srp)')
        THEN 'search' ELSE referer_class
    END AS referer_class,
    bytes, nullif(site, '') AS site,
    CASE WHEN is_view THEN page END AS page,
    CASE
        WHEN project IS NULL AND is_served_page(method, status, mime) THEN unlisted(coalesce(other_host, plain_host(host)))
    END AS unlisted_host
FROM typed
