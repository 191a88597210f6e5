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
    coalesce(
        malformed,
        not_text(event.landingpage, line, '$.event.landingpage'),
        not_text(event.language, line, '$.event.language'),
        not_text(event.country, line, '$.event.country'),
        not_text(event.utm_source, line, '$.event.utm_source'),
        not_text(event.utm_campaign, line, '$.event.utm_campaign'),
        not_text(event.utm_medium, line, '$.event.utm_medium'),
        not_text(event.utm_key, line, '$.event.utm_key'),
        not_text(event.contact_id, line, '$.event.contact_id'),
        not_text(event.link_id, line, '$.event.link_id'),
        not_text(event.template, line, '$.event.template'),
        not_text(event.appeal_template, line, '$.event.appeal_template'),
        not_text(event.appeal, line, '$.event.appeal'),
        not_text(event.form_template, line, '$.event.form_template'),
        not_text(event.form_countryspecific, line, '$.event.form_countryspecific')
    ) AS malformed
FROM capsules
