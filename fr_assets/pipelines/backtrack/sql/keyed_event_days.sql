-- The day of each event, and the days of the records that can affect it. Reads no properties, and so is cheap.
SELECT
    app_id, event_name, event_key, record_type = 'track' AS is_first_event,
    if(is_first_event, min(day), max(day)) AS event_day,
    if(is_first_event, [min(day)], list(DISTINCT day)) AS record_days
FROM ta_keyed_records
GROUP BY app_id, event_name, event_key, is_first_event
