-- Validates a line, and keeps what `requests` and `private_requests` are made from.
WITH named AS (
    SELECT origin, line, by_tabs, part_count, fields IS NULL AS is_shapeless,
        coalesce(sample_rate, 1) AS sample_rate,
        starts_with(filename, 'edits') AS from_edits_log,
        fields[1] AS server,
        fields[2] AS sequence_text,
        fields[3] AS time_text,
        fields[5] AS tagged_client,
        lower(text_before(tagged_client, '|')) AS logged_client,
        CASE WHEN contains(tagged_client, '|') THEN split_part(tagged_client, '|', 2) ELSE '' END AS country_tag,
        fields[6] AS status,
        fields[7] AS bytes_text,
        fields[8] AS method,
        fields[9] AS url_as_sent,
        lower(url_as_sent) AS logged_url,
        fields[11] AS content_type,
        coalesce(nullif(fields[12], ''), '-') AS referer,
        fields[13] AS forwarded_for,
        fields[14] AS agent,
        coalesce(fields[16], '-') AS analytics
    FROM request_fields
),

read AS (
    SELECT *,
        unescaped_url(logged_url) AS url,
        CASE
            WHEN regexp_full_match(time_text, '\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?')
                THEN try_cast(time_text AS TIMESTAMP)
            WHEN regexp_full_match(time_text, '\d{9,10}(?:\.\d{1,6})?')
                THEN make_timestamp(CAST(time_text::DECIMAL(24, 6) * 1000000 AS BIGINT))
            ELSE iso_time(time_text)
        END AS event_time,
        bare_address(logged_client) AS client,
        -- The cache behind a TLS terminator logs the request again.
        starts_with(server, 'ssl') OR starts_with(status, 'FAKE_CACHE_STATUS') AS is_terminator,
        edit_action(logged_url) AS action
    FROM named
),

traced AS (
    SELECT *, is_internal(client) AS client_is_internal,
        CASE WHEN forwarded_for <> '-' AND is_internal(client) THEN first_public(forwarded_for) END AS forwarded
    FROM read
),

located AS (
    SELECT *, coalesce(forwarded, client) AS address, split_part(url, '/', 3) AS after_scheme,
        text_before(after_scheme, '?') AS authority,
        CASE
            WHEN len($sites::VARCHAR[]) > 0
            THEN listed_site(host_of(authority), $sites::VARCHAR[], $sites_without_www::VARCHAR[])
        END AS site,
        CASE
            WHEN action = '' OR is_terminator THEN false
            WHEN site IS NOT NULL THEN is_wiki_path(after_host(url))
            ELSE regexp_matches(url, '^https?://[^/?]+/(?:w/index\.php|wiki/|(?:zh|sr)(?:-\w+)?/)')
        END AS is_edit
    FROM traced
)

SELECT origin,
    CASE
        WHEN part_count < 14 THEN 'line has fewer than 14 fields'
        WHEN by_tabs AND part_count > 16 THEN 'line has more than 16 fields'
        WHEN is_shapeless THEN 'no peer, mime type, referer, X-Forwarded-For and agent follow the URL'
        WHEN NOT regexp_full_match(server, '[A-Za-z][\w.-]{0,99}') THEN 'server is not a host name'
        WHEN NOT regexp_full_match(sequence_text, '-?\d{1,18}') THEN 'sequence number is not a whole number'
        WHEN NOT regexp_full_match(status, '(?:[\w:-]{1,60}/)?(?:\d{3}|0)')
            THEN 'status does not end in an HTTP status code'
        WHEN NOT regexp_full_match(method, '[A-Za-z_-]{1,40}') THEN 'method is not a word'
        WHEN url = '' THEN 'URL is missing'
        ELSE bad_time('time', event_time, $first_day, $clock)
    END AS invalid,
    NULL AS ignored,
    NULL AS event_id,
    event_time, server, try_cast(sequence_text AS BIGINT) AS sequence_number, sample_rate, from_edits_log,
    method, status, url, content_type, referer, analytics, is_terminator, is_edit, address,
    is_edit AND action = 'submit' AND ends_with(status, '302') AS is_save,
    CASE WHEN is_edit THEN line END AS edit_line,
    forwarded IS NOT NULL OR NOT client_is_internal AS is_public,
    -- A tag describes the machine that connected, which is not the client if the request was forwarded.
    CASE
        WHEN forwarded IS NULL AND country_tag NOT IN ('', 'XX') AND regexp_full_match(country_tag, '[A-Z][A-Z0-9]')
            THEN country_tag
    END AS tagged_country,
    without_own_address(agent, address) AS logged_agent,
    authority,
    authority_of_referer(referer) AS referer_authority,
    try_cast(bytes_text AS BIGINT) AS bytes,
    coalesce(site, '') AS site,
    NULL::VARCHAR AS other_host,
    CASE
        WHEN site IS NULL OR is_terminator THEN NULL
        WHEN is_served_page(method, status, coalesce(nullif(content_type, '-'), type_by_path(text_before(after_host(url), '?'))))
            THEN page_of(after_host(url_as_sent))
    END AS page
FROM located
