-- Validates a line of an access log, and gives it the columns that request_lines.sql gives a line of Wikimedia's.
-- Other pipelines' extracts read event_time, site, page, status, logged_agent, address, and the target of a page or query.
WITH named AS (
    SELECT *,
        CASE WHEN logged_host NOT IN ('', '-', '_') THEN plain_host(logged_host) END AS host,
        bare_address(lower(logged_client)) AS client,
        unescaped_url(lower(target)) AS lower_target,
        text_before(lower_target, '?') AS path
    FROM access_fields
),

traced AS (
    SELECT *,
        CASE
            WHEN host IS NULL THEN list_transform(
                $paths::VARCHAR[], lambda place: coalesce(site_of_file(place, $sites::VARCHAR[]), $unnamed_site)
            )[origin.file + 1]
            WHEN len($sites::VARCHAR[]) = 0 THEN unlisted(without_www(host))
            ELSE listed_site(host, $sites::VARCHAR[], $sites_without_www::VARCHAR[])
        END AS site,
        coalesce(logged_type, type_by_path(path)) AS content_type,
        is_internal(client) AS client_is_internal,
        CASE WHEN forwarded_for <> '-' AND client_is_internal THEN first_public(forwarded_for) END AS forwarded,
        coalesce(forwarded, client) AS address,
        edit_action(lower_target) AS action
    FROM named
)

SELECT origin,
    coalesce(malformed, CASE
        WHEN unwanted IS NOT NULL THEN NULL
        WHEN NOT regexp_full_match(coalesce(status, ''), '\d{3}') THEN 'status is not an HTTP status code'
        WHEN NOT regexp_full_match(bytes_text, '\d{1,18}|-') THEN 'size is not a whole number'
        ELSE bad_time('time', event_time, $first_day, $clock)
    END) AS invalid,
    coalesce(unwanted, CASE
        WHEN NOT regexp_full_match(coalesce(method, ''), '[A-Za-z][A-Za-z_-]{0,39}') THEN 'not an HTTP request'
        -- Such as CONNECT host:443 from those who look for open proxies, and Apache's OPTIONS * to itself.
        WHEN NOT starts_with(target, '/') THEN 'not a request for a path'
    END) AS ignored,
    NULL AS event_id,
    event_time, NULL::VARCHAR AS server, NULL::BIGINT AS sequence_number, 1 AS sample_rate, false AS from_edits_log,
    method, status, '//' || lower_target AS url, '' AS authority, content_type,
    CASE WHEN bytes_text = '-' THEN 0 ELSE try_cast(bytes_text AS BIGINT) END AS bytes,
    coalesce(site, '') AS site,
    CASE WHEN site IS NULL THEN host END AS other_host,
    CASE WHEN site IS NOT NULL AND is_served_page(method, status, content_type) THEN page_of(target) END AS page,
    -- Most requests are for plain files, and holding theirs too would spill a large log to disk.
    CASE WHEN contains(target, '?') OR starts_with(content_type, 'text/html') THEN target END AS target,
    coalesce(nullif(referer, ''), '-') AS referer,
    authority_of_referer(coalesce(nullif(referer, ''), '-')) AS referer_authority,
    '-' AS analytics, false AS is_terminator, address,
    CASE WHEN action = '' OR site IS NULL THEN false ELSE is_wiki_path(path) END AS is_edit,
    is_edit AND action = 'submit' AND status = '302' AS is_save,
    NULL::VARCHAR AS edit_line,
    forwarded IS NOT NULL OR NOT client_is_internal AS is_public,
    NULL::VARCHAR AS tagged_country,
    -- A format without agents must not make everybody a bot.
    without_own_address(coalesce(agent, 'not logged'), address) AS logged_agent
FROM traced
