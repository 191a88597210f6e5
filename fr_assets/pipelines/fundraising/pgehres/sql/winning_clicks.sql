-- Each donor's earliest click in each e-mail, where that is not the stored one already.
WITH earliest AS (
    SELECT candidate_clicks.*, key, date_trunc('second', event_time) AS timestamp
    FROM candidate_clicks
    JOIN text_keys ON text = utm_source
    QUALIFY row_number() OVER (PARTITION BY key, contact_id ORDER BY event_time, filename, line_number) = 1
),

stored AS (
    SELECT DISTINCT fetched_clicks.*, key FROM fetched_clicks JOIN text_keys ON text = utm_source
)

SELECT
    earliest.timestamp, earliest.utm_source, utm_campaign, contact_id, link_id, earliest.file_id,
    stored.id AS beaten_id,
    CAST(stored.timestamp AS DATE) AS beaten_day
FROM earliest
LEFT JOIN stored USING (key, contact_id)
-- A predecessor's click is never replaced. An fr-assets click from the same second was a candidate too, and lost.
WHERE stored.id IS NULL
    OR (stored.ours = 1 AND stored.file_id <> earliest.file_id AND earliest.timestamp <= stored.timestamp)
