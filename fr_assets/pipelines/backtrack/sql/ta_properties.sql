-- In order of first appearance. A record without properties gives a row too, since its project needs a number.
SELECT day, app_id, kind, substr(key, strpos(key, ':') + 1) AS name, split_part(key, ':', 1) AS type, count(*) AS records
FROM (
    SELECT day, app_id, kind, event_time, filename, line_number,
        unnest(CASE WHEN cardinality(properties) > 0 THEN map_keys(properties) ELSE [NULL] END) AS key
    FROM ta_records
)
GROUP BY day, app_id, kind, key
ORDER BY min((event_time, filename, line_number)), key
