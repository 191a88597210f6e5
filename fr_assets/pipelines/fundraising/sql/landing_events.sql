-- The rules for a landing page view, whichever log it came from. Text is cut to the widths of MySQL's columns.
SELECT
    origin, event_id,
    -- Fields are validated only if the request reports an event.
    coalesce(malformed, CASE WHEN is_event THEN coalesce(
        bad_time('dt', event_time, $first_day, $clock),
        missing('landingpage', landingpage),
        mismatch('landingpage', landingpage, $text_pattern),
        mismatch('language', language, $language_pattern),
        mismatch('country', country, $country_pattern),
        mismatch('utm_source', utm_source, $text_pattern),
        mismatch('utm_campaign', utm_campaign, $text_pattern),
        mismatch('utm_medium', utm_medium, $text_pattern),
        mismatch('utm_key', utm_key, $text_pattern),
        mismatch('contact_id', contact_id, $text_pattern),
        mismatch('link_id', link_id, $text_pattern),
        mismatch('template', template, $text_pattern),
        mismatch('appeal_template', appeal_template, $text_pattern),
        mismatch('appeal', appeal, $text_pattern),
        mismatch('form_template', form_template, $text_pattern),
        mismatch('form_countryspecific', form_countryspecific, $text_pattern)
    ) END) AS invalid,
    unwanted AS ignored,
    CAST(event_time AS DATE) AS day,
    event_time,
    left(
        CASE
            -- The parts are in the same order as in historical rows. Appeal-JimmyQuote becomes JimmyQuote.
            WHEN landingpage = 'Special:LandingPage' THEN concat_ws('~', list_transform(
                [template, appeal_template, appeal, form_template, form_countryspecific],
                lambda part: coalesce(nullif(split_part(part, '-', -1), ''), 'default')
            ))
            WHEN site IS NOT NULL THEN landingpage
            -- Language and country are subpages: Thank_You/ja/JP.
            ELSE regexp_replace(landingpage, '(/[^/]*){1,2}$', '')
        END,
        255
    ) AS landingpage,
    left(coalesce(utm_source, ''), 255) AS utm_source,
    left(coalesce(utm_campaign, ''), 255) AS utm_campaign,
    left(coalesce(utm_medium, ''), 255) AS utm_medium,
    left(coalesce(utm_key, ''), 128) AS utm_key,
    -- MySQL ignores trailing spaces in a key; without them, every store sees the same donors.
    rtrim(left(coalesce(contact_id, ''), 255), ' ') AS contact_id,
    left(coalesce(link_id, ''), 128) AS link_id,
    left(coalesce(site, 'donatewiki'), 128) AS project,
    left(coalesce(nullif(language, ''), 'en'), 24) AS language,
    left(upper(coalesce(nullif(country, ''), 'XX')), 8) AS country
FROM landing_fields
