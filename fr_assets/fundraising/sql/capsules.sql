-- What banner and landing events have in common, in both the 2018 capsule and the Event Platform form.
-- $event_shape is the capsule's fields and those of this kind of event, all as text.
WITH parsed AS (
    SELECT origin, line, sample_rate, json_fields(line, $event_shape) AS capsule FROM lines
)
SELECT
    origin, line, sample_rate,
    capsule.event AS event,
    coalesce(
        iso_time(capsule.dt), CAST(try_strptime(capsule.dt, $timestamp_formats) AS TIMESTAMP),
        iso_time(capsule.meta.dt), CAST(try_strptime(capsule.meta.dt, $timestamp_formats) AS TIMESTAMP)
    ) AS event_time,
    coalesce(nullif(capsule.uuid, ''), nullif(capsule.meta.id, '')) AS event_id,
    coalesce(nullif(capsule.wiki, ''), capsule.meta.domain) AS wiki,
    coalesce(
        try_cast(capsule.userAgent.is_bot AS BOOLEAN),
        is_bot_agent(capsule.http.request_headers."user-agent")
    ) AS is_bot,
    coalesce(
        CASE WHEN capsule IS NULL THEN 'not a JSON object' END,
        not_text(capsule.dt, line, '$.dt'),
        not_text(capsule.uuid, line, '$.uuid'),
        not_text(capsule.meta.id, line, '$.meta.id'),
        not_text(capsule.wiki, line, '$.wiki'),
        not_text(capsule.meta.domain, line, '$.meta.domain')
    ) AS malformed
FROM parsed
