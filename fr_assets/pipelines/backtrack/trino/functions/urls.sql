-- URL functions. Trino reads a URL with java.net.URI: one that breaks RFC 2396, say by a space or a `|`, gives NULL,
-- and a part that is absent is empty text.

-- A character that any part may hold, or one of `others`. Java allows all beyond ASCII but controls and spaces.
MACRO trino_url_character(others) AS '(?:[-\w.!~*''()$,;&=+' || others || ']|%[[:xdigit:]]{2}|[^\x00-\x9F\p{Z}])';
MACRO trino_url_scheme() AS '[A-Za-z][A-Za-z0-9+.-]*:';
MACRO trino_url_ipv4() AS replace('B\.B\.B\.B', 'B', '0*(?:25[0-5]|2[0-4]\d|1?\d?\d)');
-- Eight groups, or at most seven around `::`. An IPv4 address may stand for the last two.
MACRO trino_url_ipv6() AS replace(replace(
    '\[(?:(?:(?:H:){6}|::(?:H:){0,5}|H::(?:H:){0,4}|(?:H:){2}:(?:H:){0,3}|(?:H:){3}:(?:H:){0,2}|(?:H:){4}:(?:H:)?'
    || '|(?:H:){5}:)(?:H:H|V)|(?::|(?:H:){1,6}):H|(?::|(?:H:){1,7}):)(?:%[\w.]+)?\]',
    'H', '[[:xdigit:]]{1,4}'), 'V', trino_url_ipv4());
-- The last of several labels starts with a letter.
MACRO trino_url_host_name() AS
    replace('(?:[[:alnum:]]R|(?:[[:alnum:]]R\.)+[[:alpha:]]R)\.?', 'R', '(?:[-[:alnum:]]*[[:alnum:]])?');
MACRO trino_url_server(host) AS
    '(?:' || trino_url_character(':') || '*@)?(?:' || host || ')(?::0*1?\d{0,9})?';
MACRO trino_url_pattern() AS printf(
    '(?:%1$s(?:%2$s|[:@?\[\]])%3$s*(?:#%3$s*)?'
    || '|(?:%1$s)?//(?:\?%3$s*(?:#%3$s*)?|#%3$s*)'
    || '|(?:(?:%1$s)?(?://(?:%4$s+|%5$s)(?:/%6$s*)?|///%6$s*|/(?:%4$s%6$s*)?)|(?:%2$s|@)+(?:/%6$s*)?|)'
    || '(?:\?%3$s*)?(?:#%3$s*)?)',
    trino_url_scheme(), trino_url_character(''), trino_url_character(':@/?\[\]'), trino_url_character(':@'),
    trino_url_server(trino_url_ipv6()), trino_url_character(':@/'));
MACRO trino_url_part(url, pattern) AS
    CASE WHEN regexp_full_match(url, trino_url_pattern()) THEN regexp_extract(url, pattern, 1) END;
-- A URL may be valid and yet name no host, as when the name has an underscore.
MACRO trino_url_has_host(url) AS regexp_matches(url, '^(?:' || trino_url_scheme() || ')?//'
    || trino_url_server(concat_ws('|', trino_url_host_name(), trino_url_ipv4(), '\[.*\]')) || '(?:[/?#]|$)');
-- Such as mailto:a@b?c, which has neither a path nor a query.
MACRO trino_url_is_opaque(url) AS regexp_matches(url, '^[^:/?#]+:[^/]');
MACRO trino_url_query(url) AS
    CASE WHEN regexp_full_match(url, trino_url_pattern()) AND NOT trino_url_is_opaque(url)
    THEN substr(split_part(url, '#', 1), nullif(strpos(split_part(url, '#', 1), '?'), 0) + 1) END;

FUNCTION url_extract_protocol(url varchar) RETURNS varchar AS trino_url_part($url, '^([^:/?#]+):');
FUNCTION url_extract_host(url varchar) RETURNS varchar
    AS CASE WHEN NOT regexp_full_match($url, trino_url_pattern()) THEN NULL
    WHEN trino_url_has_host($url) THEN regexp_extract($url, '^[^/]*//(?:[^/?#@]*@)?(\[[^\]]*\]|[^:/?#]*)', 1)
    ELSE left($url, 0) END;
FUNCTION url_extract_port(url varchar) RETURNS bigint
    AS CASE WHEN trino_url_has_host($url)
    THEN TRY_CAST(trino_url_part($url, '^[^/]*//[^/?#]*:(\d+)(?:[/?#]|$)') AS INTEGER) END;

FUNCTION url_extract_path(url varchar) BUILT BY urls.path;
FUNCTION "encoded path"(url varchar) RETURNS varchar
    AS trino_url_part($url, '^(?:[^:/?#]+:[^/]|(?:[^:/?#]+:)?(?://[^/?#]*)?([^?#]*))');
FUNCTION url_extract_query(url varchar) BUILT BY urls.query;
FUNCTION "encoded query"(url varchar) RETURNS varchar
    AS trino_url_part($url, '^(?:[^:/?#]+:[^/]|[^?#]*\?([^#]*))');
FUNCTION url_extract_fragment(url varchar) BUILT BY urls.fragment;
FUNCTION "encoded fragment"(url varchar) RETURNS varchar AS trino_url_part($url, '#(.*)');
FUNCTION url_extract_parameter(url varchar, name varchar) BUILT BY urls.parameter;
FUNCTION "encoded parameter"(url varchar, name varchar) RETURNS varchar
    AS replace(substr(
        list_filter(string_split(trino_url_query($url), '&'), lambda _pair: split_part(_pair, '=', 1) = $name)[1],
        length($name) + 2), '+', ' ');

FUNCTION url_encode(text varchar) RETURNS varchar
    AS replace(replace(replace(url_encode($text), '%20', '+'), '%2A', '*'), '~', '%7E');
FUNCTION url_decode(text varchar) BUILT BY urls.text;
-- Java reads the two digits as a number, which may have a plus sign.
FUNCTION "encoded text"(text varchar) RETURNS varchar
    AS CASE WHEN regexp_matches(replace($text, '%+', '%0'), '%[[:xdigit:]]?(?:[^[:xdigit:]]|$)')
    THEN trino_fail('url_decode found a % without two hexadecimal digits in ' || $text)
    ELSE replace(replace($text, '%+', '%0'), '+', ' ') END;

-- DuckDB fails on bytes that are not UTF-8, which Trino replaces.
FUNCTION "percent decoding"(text varchar) RETURNS varchar BUILT BY urls.percent_decoding;
FUNCTION "percent decoding in SQL"(text varchar) RETURNS varchar AS TRY(url_decode($text));
FUNCTION "percent decoding in Python"(text varchar) RETURNS varchar CALLS urls.decode;
