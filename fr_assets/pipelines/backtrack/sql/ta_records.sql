-- Validates one line of ThinkingData's import format.
WITH typed AS (
    SELECT
        origin,
        "#app_id" AS app_id,
        CASE "#type" WHEN 'track' THEN 'event' WHEN 'user_set' THEN 'user' END AS kind,
        iso_time("#time") AS event_time,
        CASE WHEN "#type" = 'track' THEN "#event_name" END AS event_name,
        nullif("#account_id", '') AS account_id,
        nullif("#distinct_id", '') AS distinct_id,
        "#app_id" || ' ' || nullif("#uuid", '') AS event_id,
        properties IS NULL OR (starts_with(properties, '{') AND json_valid(properties)) AS usable,
        CASE WHEN usable THEN properties END AS object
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
                WHEN list_position(names, name) < n OR types[n] = 'NULL' THEN NULL
                WHEN types[n] = 'BOOLEAN' THEN 'boolean'
                WHEN types[n] = 'OBJECT' OR (types[n] = 'ARRAY' AND starts_with(texts[n], '[{')) THEN 'object'
                WHEN types[n] = 'ARRAY' THEN 'list'
                WHEN types[n] <> 'VARCHAR' THEN 'number'
                WHEN regexp_full_match(texts[n], '\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d{3})?')
                    AND try_cast(texts[n] AS TIMESTAMP) IS NOT NULL THEN 'time'
                ELSE 'text'
            END || ':' || name,
            value := texts[n]
        )) END AS entries
    FROM listed
)

SELECT
    origin,
    coalesce(
        missing('#app_id', app_id),
        CASE WHEN kind IS NULL THEN '#type is not track or user_set' END,
        bad_time('#time', event_time, $first_day, $clock),
        CASE WHEN kind = 'event' THEN missing('#event_name', event_name) END,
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
    map_from_entries(list_filter(entries, lambda entry: entry.key IS NOT NULL)) AS properties
FROM keyed
