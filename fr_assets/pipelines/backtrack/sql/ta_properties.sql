-- In order of first appearance, but an empty array waits for one that tells whether it holds objects.
-- A record without properties gives a row too, since its project needs a number. Unsetting makes no property.
SELECT day, app_id, kind, substr(entry.key, strpos(entry.key, ':') + 1) AS name, split_part(entry.key, ':', 1) AS type,
    CASE
        WHEN record_type = 'user_add' THEN starts_with(entry.key, 'number:')
        WHEN record_type IN ('user_append', 'user_uniq_append') THEN starts_with(entry.key, 'list:')
        ELSE true
    END AS suits_record,
    bool_and(starts_with(entry.key, 'list:') AND entry.value = '[]') AS is_empty_array,
    bool_or(kind = 'user' AND record_type <> 'user_set') AS amends,
    count(*) AS records
FROM (
    SELECT day, app_id, kind, record_type, event_time, filename, line_number, unnest(
        CASE WHEN cardinality(properties) > 0 AND record_type <> 'user_unset' THEN map_entries(properties) ELSE [NULL] END
    ) AS entry
    FROM ta_records
)
GROUP BY day, app_id, kind, entry.key, suits_record
ORDER BY is_empty_array, min((event_time, filename, line_number)), entry.key
