-- Applies an event's records in the order of their times, then of their files and lines.
-- `records` has those of `ta_keyed_records` whose events are to be settled.
WITH numbered AS (
    SELECT *, row_number() OVER (
        PARTITION BY app_id, event_name, event_key, is_first_event ORDER BY event_time, file_order, line_number
    ) AS n
    FROM records
),

-- An overwrite leaves nothing of the records before it.
counting AS (
    FROM numbered WHERE NOT is_first_event
    QUALIFY n >= max(if(record_type = 'track_overwrite', n, 0)) OVER (PARTITION BY app_id, event_name, event_key)
),

-- Values are merged under their types, so that one of the wrong type leaves the earlier one in its column. A time
-- also suits a text column, and an empty array a column of objects.
entries AS (
    SELECT app_id, event_name, event_key, n, entry.value, unnest(CASE
        WHEN starts_with(entry.key, 'time:') THEN [entry.key, 'text:' || entry.key[6:]]
        WHEN starts_with(entry.key, 'list:') AND entry.value = '[]' THEN [entry.key, 'object:' || entry.key[6:]]
        ELSE [entry.key]
    END) AS key
    FROM (SELECT *, unnest(map_entries(properties)) AS entry FROM counting)
),

merged AS (
    SELECT app_id, event_name, event_key, map_from_entries(list_sort(list({'key': key, 'value': value}))) AS properties
    FROM (SELECT app_id, event_name, event_key, key, arg_max(value, n) AS value FROM entries GROUP BY ALL)
    GROUP BY ALL
),

-- The event takes the time of its last record, and so may move to another day.
updated AS (
    SELECT app_id, event_name, event_key, max(day) AS day, max(event_time) AS event_time,
        arg_max(account_id, n) AS account_id, arg_max(distinct_id, n) AS distinct_id
    FROM counting GROUP BY ALL
)

FROM updated LEFT JOIN merged USING (app_id, event_name, event_key)
UNION ALL BY NAME
SELECT day, app_id, event_time, event_name, account_id, distinct_id, properties, event_key
FROM numbered WHERE is_first_event AND n = 1
