-- What is a page view: Wikimedia's definition, for a request to a host that counts (see hosts.py).
-- The path and query are in lower case, and `tags` is the X-Analytics field.

-- The special pages that are read like articles.
CREATE TEMP MACRO is_content(special_page) AS
    special_page IN ('search', 'recentchanges', 'version', 'viewobject', 'allevents');

-- False for a special page that is not read like an article, as far as its title tells.
CREATE TEMP MACRO is_no_tool(path, query) AS
    CASE
        WHEN regexp_matches(query, '(?:^|&)title=special:')
            THEN is_content(regexp_extract(query, '(?:^|&)title=special:(\w*)', 1))
        WHEN regexp_matches(path, '^/(?:[\w-]+|(?:\w+/)?index\.php)/special:')
            THEN is_content(regexp_extract(path, ':(\w*)', 1))
        ELSE true
    END;

CREATE TEMP MACRO is_page_view(status, is_html, path, query, tags, is_app) AS
    CASE
        WHEN NOT (ends_with(status, '200') OR ends_with(status, '304')) THEN false
        WHEN tag(tags, 'preview') = '1' OR tag(tags, 'debug') = '1' THEN false
        -- The tag names a special page in English, whatever the language of the wiki.
        WHEN tag(tags, 'special') <> '' AND NOT is_content(lower(tag(tags, 'special'))) THEN false
        -- The app also fetches pages that nobody sees, so it tags those that it shows.
        WHEN is_app THEN tag(tags, 'pageview') = '1'
        WHEN NOT is_html OR starts_with(path, '/w/api.php') OR path = '/api.php' THEN false
        -- Also the visual editor's veaction=edit.
        WHEN contains(query, 'action=edit') OR contains(query, 'action=submit') THEN false
        WHEN NOT (regexp_matches(path, '^/(?:wiki|w|view|v|sr(?:-e[cl])?|zh(?:-(?:cn|hans|hant|hk|mo|my|sg|tw))?)/')
            OR regexp_matches(query, '^(?:title|search|curid|oldid)=')) THEN false
        WHEN tag(tags, 'special') <> '' THEN true
        -- Older logs lack that tag.
        ELSE is_no_tool(path, query)
    END;
