-- The fields of a LandingPageImpression event, not yet validated.
SELECT
    origin, event_time, event_id,
    event.landingpage, event.language, event.country,
    event.utm_source, event.utm_campaign, event.utm_medium, event.utm_key, event.contact_id, event.link_id,
    event.template, event.appeal_template, event.appeal, event.form_template, event.form_countryspecific,
    CASE
        WHEN is_bot THEN 'bot'
        WHEN coalesce(wiki, '') NOT IN ('donatewiki', 'donate.wikimedia.org') THEN 'not on donatewiki'
    END AS unwanted,
    NULL::VARCHAR AS site,
    NULL AS malformed,
    true AS is_event
FROM capsules
