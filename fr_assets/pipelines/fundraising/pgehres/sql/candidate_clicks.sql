-- The clicks of every donor who gains or loses one in this batch.
WITH donors AS (
    SELECT contact_id FROM landing_events SEMI JOIN batch_files USING (filename) WHERE contact_id <> ''
    UNION
    SELECT contact_id FROM outgoing_clicks
)
SELECT event_time, utm_source, utm_campaign, contact_id, link_id, filename, line_number, file_id
FROM landing_events
JOIN current_files USING (filename)
SEMI JOIN donors USING (contact_id)
