-- Every donor who may gain or lose a click in this batch, given its new events.
SELECT contact_id FROM landing_events WHERE contact_id <> ''
UNION
SELECT contact_id FROM outgoing_clicks
