-- What beacon and landing page requests have in common. Fields that go unused are not validated.
WITH split AS (
    SELECT origin, sample_rate, string_split(line, chr(9)) AS fields FROM lines
),

named AS (
    SELECT
        origin, sample_rate,
        len(fields) AS field_count,
        fields[1] AS host,
        fields[2] AS sequence,
        fields[3] AS dt,
        fields[5] AS address,
        try_cast(split_part(fields[6], '/', -1) AS USMALLINT) AS http_status,
        split_part(fields[9], '#', 1) AS url,
        -- Counted from the end, since a line of 15 fields lacks the forwarded-for field before it.
        fields[-3] AS agent
    FROM split
),

located AS (
    SELECT *, split_part(url, '?', 1) AS location FROM named
),

paired AS (
    SELECT *, string_split(replace(substr(url, length(location) + 2), '+', ' '), '&') AS pairs FROM located
)

SELECT
    origin, sample_rate, address, location, pairs,
    list_transform(pairs, lambda pair: lower(substr(pair, 1, strpos(pair || '=', '=') - 1))) AS names,
    any_time(dt, $timestamp_formats) AS event_time,
    -- Without a sequence number, two requests in one second are indistinguishable from one that was delivered twice.
    CASE WHEN sequence NOT IN ('', '-') THEN concat_ws(chr(9), host, sequence, dt) END AS event_id,
    CASE WHEN field_count NOT IN (15, 16) THEN 'not 15 or 16 tab-separated fields' END AS malformed,
    CASE
        -- These hosts terminated TLS, and passed the request on to a host that logged it again.
        WHEN starts_with(host, 'ssl') THEN 'ssl host'
        WHEN http_status IS NULL THEN 'no HTTP status'
        WHEN http_status NOT IN (0, 200, 204, 206, 304) THEN 'HTTP status ' || http_status
        WHEN is_bot_agent(agent) OR contains(lower(agent), 'phantomjs') THEN 'bot'
    END AS unwanted
FROM paired
