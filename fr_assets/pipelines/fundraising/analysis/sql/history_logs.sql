-- The rules for a banner history log, in a capsule or as a bare blob. Of a capsule, only the day is kept.
WITH blobs AS (
    SELECT
        origin,
        printed,
        i IS NOT NULL AS is_bare,
        coalesce(i, event.i) AS log_id,
        coalesce(r, event.r) AS rate,
        coalesce(e, event.e) AS storage_error,
        coalesce(l, event.l, '[]') AS entries_json,
        CASE WHEN i IS NOT NULL THEN stamp ELSE coalesce(any_time(dt, $timestamp_formats), any_time(meta.dt, $timestamp_formats)) END AS sent_at,
        coalesce(try_cast(userAgent.is_bot AS BOOLEAN), is_bot_agent(http.request_headers."user-agent")) AS is_bot
    FROM lines
),

-- An entry is banner|campaign|seconds|status. Until October 2015 it was an object.
logs AS (
    SELECT
        *,
        list_transform(
            CASE WHEN starts_with(entries_json, '[') THEN try(json_extract_string(entries_json, '$[*]')) END,
            lambda entry: CASE
                WHEN starts_with(entry, '{') THEN try(json_extract_string(entry, ['$.b', '$.c', '$.t', '$.s']))
                ELSE string_split(entry, '|')
            END
        ) AS entries
    FROM blobs
)

SELECT
    -- What beeline prints around the logs is no JSON, and need not be.
    CASE WHEN printed IS NULL THEN origin ELSE struct_update(origin, problem := NULL::VARCHAR) END AS origin,
    CASE WHEN printed IS NULL THEN coalesce(
        missing('i', log_id),
        mismatch('i', log_id, '[0-9A-Za-z_-]{1,64}'),
        bad_time(CASE WHEN is_bare THEN 'the day in the file''s name' ELSE 'dt' END, sent_at, $first_day, $clock),
        CASE
            WHEN rate IS NOT NULL AND NOT coalesce(try_cast(rate AS DOUBLE) BETWEEN 1e-9 AND 1, false)
                THEN 'r is not a rate above 0 and at most 1'
            WHEN entries IS NULL THEN 'l is not a list'
            -- A campaign's name may hold a bar, so the last two parts are counted from the right.
            WHEN list_bool_or(list_transform(entries, lambda parts: NOT coalesce(
                len(parts) >= 4 AND regexp_full_match(parts[-2], '\d{1,11}')
                    AND regexp_full_match(parts[-1], '\d{1,3}(\.\d{1,3})?'),
                false
            ))) THEN 'an entry of l is not banner|campaign|seconds|status'
        END
    ) END AS invalid,
    CASE
        WHEN printed IS NOT NULL THEN printed
        WHEN is_bot THEN 'bot'
        WHEN len(entries) = 0 AND storage_error IS NOT NULL THEN 'browser storage error'
        WHEN len(entries) = 0 THEN 'no entries'
    END AS ignored,
    CASE WHEN len(entries) > 0 THEN lower(log_id) END AS event_id,
    CAST(sent_at AS DATE) AS day,
    try_cast(rate AS DOUBLE) AS sample_rate,
    entries
FROM logs
