-- The fields of a line of Caddy's JSON, not yet validated.
SELECT origin,
    NULL AS malformed,
    CASE
        -- One file may also hold Caddy's own messages, and its errors, which repeat a request.
        WHEN NOT starts_with(logger, 'http.log.access') OR request.uri IS NULL AND status IS NULL AND ts IS NOT NULL
            THEN 'not from the access log'
        WHEN request.uri IS NULL THEN 'not an HTTP request'
    END AS unwanted,
    CASE
        -- Seconds since 1970, or thousandths of them, and so on.
        WHEN try_cast(ts AS DOUBLE) BETWEEN 1e9 AND 1e19 THEN make_timestamp(CAST(
            ts::DOUBLE * 1e6 / pow(1000, floor((log10(ts::DOUBLE) - 9) / 3)) AS BIGINT
        ))
        ELSE iso_time(replace(ts, '/', '-'))
    END AS event_time,
    request.host AS logged_host,
    coalesce(request.client_ip, request.remote_ip, request.remote_addr, '-') AS logged_client,
    request.method,
    CASE WHEN starts_with(request.uri, 'http') THEN after_host(request.uri) ELSE request.uri END AS target,
    -- A handler that writes nothing is logged with 0, and answers with 200.
    CASE WHEN status = '0' THEN '200' ELSE status END AS status,
    size AS bytes_text,
    try(resp_headers."Content-Type" ->> 0) AS logged_type,
    try(request.headers.Referer ->> 0) AS referer,
    coalesce(try(request.headers."User-Agent" ->> 0), '-') AS agent,
    try(request.headers."X-Forwarded-For" ->> 0) AS forwarded_for
FROM lines
