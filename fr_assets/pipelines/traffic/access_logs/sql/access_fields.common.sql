-- The fields of a line in the common or combined format, not yet validated:
-- [host] client ident user [time] "request" status bytes ["referer" "agent"] [forwarded for]
-- It is split at its quotes, which is several times faster than a regular expression with groups.
WITH unescaped AS (
    SELECT origin,
        -- Escapes become those of URLs, so that no quote is left inside a field.
        CASE
            WHEN contains(line, '\') THEN replace(replace(replace(line, '\\', '%5C'), '\"', '%22'), '\x', '%')
            ELSE line
        END AS text
    FROM lines
),

split AS (
    -- Apache writes an empty user as two quotes.
    SELECT origin, string_split(CASE WHEN contains(text, ' "" [') THEN replace(text, ' "" [', ' - [') ELSE text END, '"') AS parts
    FROM unescaped
),

words AS (
    SELECT origin, parts, len(parts) AS part_count,
        string_split(CASE WHEN contains(parts[1], ', ') THEN replace(parts[1], ', ', ',') ELSE parts[1] END, ' ') AS who,
        split_part(parts[1], '[', -1) AS bracketed,
        string_split(parts[2], ' ') AS request,
        string_split(parts[3], ' ') AS reply
    FROM split
),

placed AS (
    SELECT *,
        -- The client is followed by a dash, unless identd was asked. A user's name may hold spaces.
        who[3] = '-' AND NOT starts_with(who[4], '[') AND (who[2] <> '-' OR who[4] = '-')
            OR who[2] <> '-' AND starts_with(who[5], '[') AS has_lead,
        CASE WHEN has_lead THEN who[2] ELSE who[1] END AS clients,
        -- Behind a balancer, some put X-Forwarded-For where others put the host.
        CASE
            WHEN has_lead THEN is_address(lower(split_part(who[1], ',', 1))) AND NOT list_contains($sites::VARCHAR[], who[1])
            ELSE false
        END AS leads_with_forwarded,
        -- The common format, with one quoted field more.
        CASE WHEN part_count = 5 THEN regexp_full_match(parts[4], '-|(?:[0-9a-fA-F.:, \[\]]|unknown)+') ELSE false END
            AS only_forwarded,
        CASE WHEN len(request) = 3 THEN request[2] ELSE array_to_string(request[2:-2], '%20') END AS url,
        -- As varnishncsa logs it.
        starts_with(url, 'http://') OR starts_with(url, 'https://') AS is_whole_url
    FROM words
)

SELECT origin,
    CASE
        WHEN part_count < 3 OR NOT ends_with(bracketed, '] ') OR len(who) < 5 OR reply[1] <> '' OR len(reply) < 3
            THEN 'not in the common or combined format'
        WHEN part_count % 2 = 0 OR part_count = 5 AND NOT only_forwarded THEN 'a quote or a quoted field is missing'
    END AS malformed,
    CASE
        WHEN len(request) < 3 OR NOT starts_with(request[-1], 'HTTP/') THEN 'not an HTTP request'
        WHEN reply[2] = '-' THEN 'no reply was sent'
    END AS unwanted,
    CASE
        WHEN contains(bracketed, '/') THEN make_timestamp(epoch_us(try_strptime(bracketed, '%d/%b/%Y:%H:%M:%S %z] ')))
        ELSE iso_time(rtrim(bracketed, '] '))
    END AS event_time,
    CASE
        WHEN has_lead AND NOT leads_with_forwarded THEN who[1]
        WHEN is_whole_url THEN text_before(split_part(url, '/', 3), '?')
    END AS logged_host,
    CASE WHEN contains(clients, ',') THEN coalesce(first_public(clients), split_part(clients, ',', 1)) ELSE clients END
        AS logged_client,
    request[1] AS method,
    CASE WHEN is_whole_url THEN after_host(url) ELSE url END AS target,
    reply[2] AS status,
    reply[3] AS bytes_text,
    NULL::VARCHAR AS logged_type,
    CASE WHEN NOT only_forwarded THEN parts[4] END AS referer,
    parts[6] AS agent,
    -- With or without quotes. Whatever else stands there holds no address, and so changes nothing.
    CASE
        WHEN leads_with_forwarded THEN who[1]
        WHEN part_count = 3 THEN array_to_string(reply[4:], ' ')
        WHEN only_forwarded THEN parts[4]
        WHEN trim(parts[7]) <> '' THEN parts[7]
        ELSE parts[8]
    END AS forwarded_for
FROM placed
