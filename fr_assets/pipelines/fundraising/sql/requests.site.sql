-- The requests in an own site's access log that may be an impression or a landing, with the columns of requests.sql.
WITH likely AS (
    SELECT file, line_number, event_time, site, page, target, status, logged_agent, address,
        split_part(target, '#', 1) AS sent, split_part(sent, '?', 1) AS location
    FROM kept
    WHERE site <> '' AND regexp_matches(target, $likely_target)
),

paired AS (
    SELECT *, string_split(replace(substr(sent, length(location) + 2), '+', ' '), '&') AS pairs FROM likely
)

SELECT
    struct_pack(file, line_number, line := target) AS origin, 1 AS sample_rate, address, location, pairs, site, page,
    list_transform(pairs, lambda pair: lower(substr(pair, 1, strpos(pair || '=', '=') - 1))) AS names,
    event_time,
    NULL::VARCHAR AS event_id,
    NULL::VARCHAR AS malformed,
    CASE
        -- A beacon needs no reply, so it counts even if it is refused. After these, the browser sends it again.
        WHEN status IN ('301', '302', '303', '307', '308', '401') THEN 'HTTP status ' || status
        WHEN is_bot_agent(logged_agent) OR contains(lower(logged_agent), 'phantomjs') THEN 'bot'
    END AS unwanted
FROM paired
