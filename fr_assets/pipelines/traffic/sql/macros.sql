-- Macros for the SQL that parses request logs.

-- Like split_part(text, mark, 1), but without building a list of all the parts.
CREATE TEMP MACRO text_before(text, mark) AS
    CASE WHEN contains(text, mark) THEN substr(text, 1, strpos(text, mark) - 1) ELSE text END;

-- What follows the first mark, or nothing.
CREATE TEMP MACRO text_after(text, mark) AS
    CASE WHEN contains(text, mark) THEN substr(text, strpos(text, mark) + length(mark)) ELSE '' END;

-- The value of a tag in X-Analytics, which is "name=value;name=value"; empty if it is not there.
CREATE TEMP MACRO tag(tags, name) AS
    CASE WHEN contains(tags, name) THEN regexp_extract(tags, '(?:^|;) *' || name || '= *([^; ]*)', 1) ELSE '' END;

-- Private and local networks, and Wikimedia's own.
CREATE TEMP MACRO is_internal(address) AS
    regexp_matches(
        address,
        '^(?:(?:0|10|127|169\.254|172\.(?:1[6-9]|2\d|3[01])|192\.168|208\.80\.15[2-5]|91\.198\.174)\.'
        || '|::1?$|f[cd]\w\w:|fe80:|2620:0:86[0-3]:)'
    );

CREATE TEMP MACRO is_address(text) AS
    regexp_full_match(text, '\d{1,3}(?:\.\d{1,3}){3}|[0-9a-f]{0,4}:[0-9a-f]{0,4}:[0-9a-f:.]{0,35}');

-- The address in "192.0.2.1:443", "[2001:db8::1]:443" or "::ffff:192.0.2.1".
CREATE TEMP MACRO bare_address(text) AS
    CASE
        WHEN starts_with(text, '[') OR contains(text, '.') AND contains(text, ':')
        THEN regexp_replace(text, '^\[?(?:::ffff:)?(\d+(?:\.\d+){3})\]?(?::\d+)?$|^\[(.*)\](?::\d+)?$', '\1\2')
        ELSE text
    END;

CREATE TEMP MACRO first_public(forwarded_for) AS
    list_filter(
        list_transform(regexp_split_to_array(lower(forwarded_for), '(?:[, ]|%20)+'), lambda hop: bare_address(hop)),
        lambda hop: is_address(hop) AND NOT is_internal(hop)
    )[1];

-- Each network is the pair of its first and last address, as numbers.
CREATE TEMP MACRO in_networks(address, networks) AS
    CASE WHEN regexp_full_match(address, '\d{1,3}(?:\.\d{1,3}){3}') THEN
        list_transform(
            [list_reduce(string_split(address, '.')::BIGINT[], lambda number, octet: number * 256 + octet)],
            lambda number: len(list_filter(networks, lambda network: number BETWEEN network[1] AND network[2])) > 0
        )[1]
    ELSE false END;

-- A plus in an agent is not a space. If the text does not decode to UTF-8, only %20 is decoded.
CREATE TEMP MACRO percent_decoded(text) AS
    coalesce(try(url_decode(replace(text, '+', '%2B'))), replace(text, '%20', ' '));

-- An address has seven or eight groups, or "::". Perl's LWP::Simple is none.
CREATE TEMP MACRO without_ipv6(text) AS
    regexp_replace(
        text,
        replace(
            '(?:\b(?:#:){6,}#|(?:\b#(?::#)*|\B)::#(?::#)*)(?:\.\d{1,3}){0,3}\b|\b#(?::#)*::\B', '#', '[0-9a-fA-F]{1,4}'
        ),
        '..', 'g'
    );

-- Masks the e-mail and IP addresses that bots include. Four numbers after a product's slash or "rv:" are a version.
CREATE TEMP MACRO without_contacts(text) AS
    regexp_replace(
        without_ipv6(regexp_replace(text, '[\w.+-]+@[\w-]+(?:\.[\w-]+)+', '..', 'g')),
        '(^|//|[^\w./:]|(?i:ip|for|host):)\d{1,3}(?:\.\d{1,3}){3}\b', '\1..', 'g'
    );

-- The host of "user@host.:port".
CREATE TEMP MACRO host_of(authority) AS
    rtrim(regexp_extract(authority, '^(?:[^@?#]*@)?([^:?#]*)', 1), '.');

-- Argument values reveal what people typed or read, so keep only those that select a function of the script.
CREATE TEMP MACRO masked_arguments(query) AS
    concat_ws('&', list_sort(list_transform(
        list_filter(string_split(query, '&'), lambda argument: argument <> ''),
        lambda argument: CASE
            WHEN regexp_full_match(
                argument, '(?:action|ctype|gen|usemsgcache)=[a-z_/-]{1,40}|redlink=\w{1,5}|[a-z_]\w{0,39}=|\*'
            ) THEN argument
            WHEN regexp_matches(argument, '^[a-z_][\w\[\]%-]{0,39}=') THEN text_before(argument, '=') || '=..'
            ELSE '..'
        END
    )));

-- The URL is in lower case.
CREATE TEMP MACRO edit_action(url) AS
    CASE
        WHEN contains(url, 'action=') THEN regexp_extract(url, '\?(?:.*&(?:amp;)?)?action=(edit|submit)(?:[&#]|$)', 1)
        ELSE ''
    END;

-- Some proxies put the client's address into the agent.
CREATE TEMP MACRO without_own_address(agent, address) AS
    CASE
        WHEN strlen(address) > 6 AND address <> '0.0.0.0' AND contains(agent, address) THEN replace(agent, address, '..')
        ELSE agent
    END;

-- Empty if the referer is no URL.
CREATE TEMP MACRO authority_of_referer(referer) AS
    CASE
        WHEN referer = '-' THEN '-'
        WHEN starts_with(referer, 'https://') OR starts_with(referer, 'http://') THEN split_part(referer, '/', 3)
        -- A slash, which no host has, marks the id of an app.
        WHEN regexp_matches(referer, '^(?i)[a-z]+-app://') THEN '/' || split_part(referer, '/', 3)
        WHEN regexp_matches(referer, '^[A-Za-z][\w+.-]*://') THEN split_part(referer, '/', 3)
        ELSE ''
    END;

-- Without the escapes that some clients and caches add to it.
CREATE TEMP MACRO unescaped_url(lower_url) AS
    CASE
        WHEN contains(lower_url, '%3') OR contains(lower_url, '&amp;')
        THEN replace(replace(replace(lower_url, '%3a', ':'), '%3b', ';'), '&amp;', '&') ELSE lower_url
    END;

CREATE TEMP MACRO after_host(url) AS regexp_replace(url, '^[^/]*//[^/?]*/?', '/');
