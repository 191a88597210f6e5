-- The clicks of every donor in `changed_donors`.
SELECT event_time, utm_source, utm_campaign, contact_id, link_id, filename, line_number, file_id
FROM landing_events
JOIN current_files USING (filename)
SEMI JOIN changed_donors USING (contact_id)
