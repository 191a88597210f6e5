SELECT
    day AS event_timestamp, 'revision' AS event_entity, 'create' AS event_type, user_central_id, page_type,
    edit_count AS events
FROM edits_per_editor
