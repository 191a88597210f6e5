-- Macros for the sites in `traffic.sites`: which one a host is, what is a page view there, and what its page is called.

CREATE TEMP MACRO without_www(host) AS CASE WHEN starts_with(host, 'www.') THEN host[5:] ELSE host END;

-- Without its port. The client chooses the host, so it may be any text.
CREATE TEMP MACRO plain_host(authority) AS
    CASE
        WHEN regexp_full_match(authority, '(?:[\w.-]{1,253}|\[[0-9a-fA-F:.]{2,45}\])(?::\d*)?')
        THEN rtrim(regexp_replace(lower(authority), ':\d*$', ''), '.') ELSE 'invalid host'
    END;

-- An address in a host's place may be a visitor's.
CREATE TEMP MACRO unlisted(host) AS
    CASE WHEN is_address(bare_address(host)) AND NOT is_internal(bare_address(host)) THEN 'ip address' ELSE host END;

-- The longest of the sites that a name holds, as example.org-access.log does.
CREATE TEMP MACRO site_in_name(name, sites) AS
    list_reduce(
        list_filter(sites, lambda site: contains(lower(name), without_www(site))) || [NULL],
        lambda longest, site: CASE WHEN length(site) > length(longest) THEN site ELSE longest END
    );

-- By the file's name, or by either folder above it, as in example.org/logs/access.log. Else the first of the sites.
CREATE TEMP MACRO site_of_file(place, sites) AS
    coalesce(
        site_in_name(split_part(place, '/', -1), sites),
        site_in_name(split_part(place, '/', -2), sites),
        site_in_name(split_part(place, '/', -3), sites),
        sites[1]
    );

CREATE TEMP MACRO listed_site(host, sites, sites_without_www) AS
    sites[list_position(sites_without_www, without_www(host))];

CREATE TEMP MACRO is_wiki_path(path) AS starts_with(path, '/wiki/') OR contains(path, '/index.php');

-- An article has no file name, even if it is called Node.js. But MediaWiki itself may be installed in /wiki/.
CREATE TEMP MACRO is_article(path) AS
    CASE
        WHEN starts_with(path, '/wiki/')
            THEN NOT regexp_matches(path, '^/wiki/(?:(?:images|skins|resources|extensions)/|(?:api|load|rest|thumb\w*|img_auth|opensearch_desc)\.php)')
        ELSE contains(path, '/index.php/')
    END;

CREATE TEMP MACRO type_by_ending(ending) AS
    CASE
        WHEN ending IN ('html', 'htm', 'xhtml', 'shtml', 'php', 'asp', 'aspx', 'jsp', 'cfm', 'cgi') THEN 'text/html'
        WHEN ending IN ('jpg', 'jpeg') THEN 'image/jpeg'
        WHEN ending IN ('png', 'gif', 'webp', 'avif') THEN 'image/' || ending
        WHEN ending IN ('js', 'mjs') THEN 'text/javascript'
        WHEN ending = 'css' THEN 'text/css'
        WHEN ending = 'svg' THEN 'image/svg+xml'
        WHEN ending = 'ico' THEN 'image/x-icon'
        WHEN ending = 'txt' THEN 'text/plain'
        WHEN ending IN ('woff', 'woff2', 'ttf') THEN 'font/' || ending
        WHEN ending IN ('json', 'xml', 'pdf', 'zip') THEN 'application/' || ending
        -- Such as /releases/1.2
        WHEN regexp_full_match(ending, '\d*') THEN 'text/html'
        ELSE '-'
    END;

-- What no reader reads: APIs, feeds, beacons, health checks, and WordPress's back office.
CREATE TEMP MACRO is_for_programs(path) AS
    regexp_matches(
        path,
        '^/(?:api|beacon|\.well-known|graphql)(?:/|$)|/(?:wp-json|wp-admin|lib/exe)/|/(?:feed|rss|atom)/?$'
        || '|^/(?:healthz?|health[_-]?check|ping|metrics|server-status|nginx_status)$'
        || '|/(?:api|load|rest|thumb\w*|img_auth|opensearch_desc|xmlrpc|wp-cron|wp-login|cron|feed|matomo|piwik)\.php'
    );

-- The likely type of a reply that was logged without one. The path is in lower case.
CREATE TEMP MACRO type_by_path(path) AS
    CASE
        WHEN is_article(path) THEN 'text/html'
        WHEN is_for_programs(path) THEN '-'
        WHEN NOT contains(split_part(path, '/', -1), '.') THEN 'text/html'
        ELSE type_by_ending(text_before(split_part(path, '.', -1), ';'))
    END;

CREATE TEMP MACRO is_served_page(method, status, content_type) AS
    method = 'GET' AND (ends_with(status, '200') OR ends_with(status, '304'))
        AND starts_with(lower(content_type), 'text/html');

-- For a page that was served. The path and query are in lower case.
CREATE TEMP MACRO is_site_view(path, query) AS
    CASE
        WHEN is_for_programs(path) AND NOT is_article(path) THEN false
        WHEN query <> '' AND regexp_matches(query, '(?:^|&)(?:feed|rest_route|wc-ajax)=') THEN false
        WHEN NOT is_wiki_path(path) THEN true
        WHEN regexp_matches(query, '(?:^|&)(?:ve)?action=(?:edit\w*|submit|raw|render|ajax)(?:&|$)') THEN false
        ELSE is_no_tool(path, query)
    END;

-- Words have few places where a letter and a digit meet.
CREATE TEMP MACRO is_token(segment) AS
    CASE
        WHEN length(segment) >= 20 THEN len(regexp_extract_all(segment, '\d[A-Za-z]|[A-Za-z]\d')) >= 4
            AND NOT contains(segment, '%')
        ELSE false
    END;

-- Drops arguments within a path and a special page's subpage, and masks addresses and what looks like a token.
CREATE TEMP MACRO without_secrets(path) AS
    array_to_string(list_transform(
        string_split(regexp_replace(
            without_ipv6(regexp_replace(path, '(?s)[?;&][\w.-]+=.*|(/(?i:e?sp[eé][cz]\pL*):[^/]+)/.*', '\1')),
            '[\w.+-]+(?:@|%(?:25)*40)[\w-]+(?:\.[\w-]+)+|\d{1,3}(?:\.\d{1,3}){3}|[\x00-\x1f\x7f]+', '..', 'g'
        ), '/'),
        lambda segment: CASE WHEN is_token(segment) THEN '..' ELSE segment END
    ), '/');

-- MediaWiki's index.php?title=X is its index.php/X, and DokuWiki's doku.php?id=X likewise.
CREATE TEMP MACRO title_as_path(target) AS
    regexp_replace(
        replace(regexp_extract(target, '(?:/index\.php\?(?:.*?&)?title|/doku\.php\?(?:.*?&)?id)=([^&#]+)', 1), '+', '_'),
        '^.', '/\0'
    );

-- A path, decoded, without what may be personal.
CREATE TEMP MACRO page_of(target) AS
    CASE
        -- Most need none of this.
        WHEN regexp_full_match(target, '[\w/-]*(?:\.html)?') AND NOT regexp_matches(target, '\d[A-Za-z]|[A-Za-z]\d')
            THEN left(target, 255)
        ELSE left(without_secrets(percent_decoded(text_before(text_before(target, '?'), '#') || title_as_path(target))), 255)
    END;
