-- Validates one of ThinkingData's records.
WITH typed AS (
    SELECT
        origin,
        coalesce(nullif("#app_id", ''), $default_appid::VARCHAR) AS app_id,
        "#type" AS record_type,
        CASE
            WHEN record_type IN ('track', 'track_update', 'track_overwrite') THEN 'event'
            WHEN record_type IN (
                'user_set', 'user_setOnce', 'user_add', 'user_unset', 'user_append', 'user_uniq_append', 'user_del'
            ) THEN 'user'
        END AS kind,
        record_type IN ('track_update', 'track_overwrite') AS is_updatable,
        nullif(CASE WHEN is_updatable THEN "#event_id" WHEN kind = 'event' THEN "#first_check_id" END, '') AS event_key,
        iso_time("#time") AS event_time,
        CASE WHEN kind = 'event' THEN "#event_name" END AS event_name,
        nullif("#account_id", '') AS account_id,
        nullif("#distinct_id", '') AS distinct_id,
        app_id || ' ' || nullif("#uuid", '') AS event_id,
        -- PHP and Lua write an empty object as [].
        coalesce(nullif(properties, '[]'), '{}') AS given,
        starts_with(given, '{') AND json_valid(given) AS usable,
        CASE WHEN usable AND record_type <> 'user_del' THEN given ELSE '{}' END AS object,
        -- The SDKs move these properties of an event to the top of its line.
        CASE WHEN kind = 'event' THEN [
            {'key': 'text:#ip', 'value': "#ip"},
            {'key': 'text:#uuid', 'value': "#uuid"},
            {'key': 'text:#event_id', 'value': CASE WHEN is_updatable THEN event_key END}
        ] END AS presets
    FROM lines
),

listed AS (
    SELECT
        *,
        list_transform(json_keys(object), lambda name: lower(name)) AS names,
        json_type(object, '$.*') AS types,
        json_extract_string(object, '$.*') AS texts
    FROM typed
),

-- Values are keyed by type and name, so a value of the wrong type is just left out of its column. Of two names that
-- differ only in case, the first wins.
keyed AS (
    SELECT
        *,
        CASE WHEN len(names) <= $max_properties THEN list_transform(names, lambda name, n: struct_pack(
            key := CASE
                WHEN list_position(names, name) < n THEN NULL
                WHEN record_type = 'user_unset' THEN 'unset'
                WHEN types[n] = 'NULL' THEN NULL
                WHEN types[n] = 'BOOLEAN' THEN 'boolean'
                WHEN types[n] = 'OBJECT' OR (types[n] = 'ARRAY' AND starts_with(texts[n], '[{')) THEN 'object'
                WHEN types[n] = 'ARRAY' THEN 'list'
                WHEN types[n] <> 'VARCHAR' THEN 'number'
                WHEN regexp_full_match(texts[n], '\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d{3})?')
                    AND try_cast(texts[n] AS TIMESTAMP) IS NOT NULL THEN 'time'
                ELSE 'text'
            END || ':' || name,
            value := coalesce(texts[n], '')
        )) END AS entries
    FROM listed
)

SELECT
    origin,
    coalesce(
        CASE WHEN record_type IS NULL THEN '#type is missing, so it is not a ThinkingData record' END,
        CASE WHEN kind IS NULL THEN '#type is not one of ThinkingData''s' END,
        CASE WHEN app_id IS NULL THEN '#app_id is missing: set backtrack.default_appid' END,
        bad_time('#time', event_time, $first_day, $clock),
        CASE WHEN kind = 'event' THEN missing('#event_name', event_name) END,
        CASE WHEN is_updatable THEN missing('#event_id', event_key) END,
        missing('#account_id or #distinct_id', coalesce(account_id, distinct_id)),
        CASE WHEN NOT usable THEN 'properties is not an object' END,
        CASE WHEN len(names) > $max_properties THEN 'over ' || $max_properties || ' properties' END
    ) AS invalid,
    NULL AS ignored,
    event_id,
    CAST(event_time AS DATE) AS day,
    app_id,
    kind,
    event_time,
    event_name,
    account_id,
    distinct_id,
    map_from_entries(list_concat(
        list_filter(entries, lambda entry: entry.key IS NOT NULL),
        list_filter(presets, lambda preset: preset.value <> '' AND NOT list_contains(names, preset.key[6:]))
    )) AS properties,
    record_type,
    event_key
FROM keyed
