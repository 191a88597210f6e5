-- The fields of a view of an own site's page by a link with tracking parameters, not yet validated.
WITH pages AS (
    SELECT *,
        -- As on donate.wikimedia.org, a wiki's page is known by its title.
        regexp_replace(page, '^(?:.*/index\.php|/wiki)/(.)', '\1') AS title,
        either_parameter(pairs, names, 'wmf_source', 'utm_source') AS utm_source,
        either_parameter(pairs, names, 'wmf_campaign', 'utm_campaign') AS utm_campaign,
        either_parameter(pairs, names, 'wmf_medium', 'utm_medium') AS utm_medium,
        lower(title) = 'special:landingpage' AS has_templates,
        url_language(pairs, names) AS given_language,
        url_parameter(pairs, names, 'country') AS given_country
    FROM requests
    WHERE page IS NOT NULL AND NOT regexp_matches(origin.line, $beacon)
)

SELECT
    origin, event_time, event_id, malformed, unwanted, unwanted IS NULL AS is_event, site,
    CASE WHEN has_templates THEN 'Special:LandingPage' ELSE title END AS landingpage,
    -- On any site, these two may mean something else.
    CASE WHEN regexp_full_match(given_language, $language_pattern) THEN given_language END AS language,
    CASE WHEN regexp_full_match(given_country, $country_pattern) THEN given_country END AS country,
    utm_source, utm_campaign, utm_medium,
    either_parameter(pairs, names, 'wmf_key', 'utm_key') AS utm_key,
    url_parameter(pairs, names, 'contact_id') AS contact_id,
    url_parameter(pairs, names, 'link_id') AS link_id,
    url_parameter(pairs, names, 'template') AS template,
    url_parameter(pairs, names, 'appeal') AS appeal,
    either_parameter(pairs, names, 'appeal-template', 'appeal_template') AS appeal_template,
    either_parameter(pairs, names, 'form-template', 'form_template') AS form_template,
    either_parameter(pairs, names, 'form-countryspecific', 'form_countryspecific') AS form_countryspecific
FROM pages
WHERE has_templates OR concat(utm_source, utm_campaign, utm_medium) <> ''
