-- What banner and landing events have in common, in both the 2018 capsule and the Event Platform form.
SELECT
    origin, sample_rate, event,
    coalesce(any_time(dt, $timestamp_formats), any_time(meta.dt, $timestamp_formats)) AS event_time,
    coalesce(nullif(uuid, ''), nullif(meta.id, '')) AS event_id,
    coalesce(nullif(wiki, ''), meta.domain) AS wiki,
    coalesce(try_cast(userAgent.is_bot AS BOOLEAN), is_bot_agent(http.request_headers."user-agent")) AS is_bot
FROM lines
