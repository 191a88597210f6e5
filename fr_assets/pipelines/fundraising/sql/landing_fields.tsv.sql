-- The fields of a request for a landing page, not yet validated.
WITH on_donatewiki AS (
    SELECT *, regexp_extract(location, '(?i)^https?://donate\.wikimedia\.org(?::\d+)?(/.*)', 1) AS path FROM requests
),

titled AS (
    SELECT
        *,
        CASE
            WHEN starts_with(path, '/wiki/') THEN decoded(substr(path, 7))
            WHEN path IN ('/w/index.php', '/index.php') THEN url_parameter(pairs, names, 'title')
        END AS title
    FROM on_donatewiki
),

pages AS (
    SELECT
        *,
        CASE
            WHEN lower(split_part(title, '/', 1)) = 'special:landingpage' THEN 'Special:LandingPage'
            WHEN regexp_matches(title, $landing_title_pattern) THEN title
        END AS landingpage
    FROM titled
)

SELECT
    origin, event_time, event_id, malformed, landingpage, NULL::VARCHAR AS site,
    coalesce(unwanted, CASE WHEN landingpage IS NULL THEN 'not a landing page' END) AS unwanted,
    pages.unwanted IS NULL AND landingpage IS NOT NULL AS is_event,
    url_language(pairs, names) AS language,
    url_parameter(pairs, names, 'country') AS country,
    either_parameter(pairs, names, 'wmf_source', 'utm_source') AS utm_source,
    either_parameter(pairs, names, 'wmf_campaign', 'utm_campaign') AS utm_campaign,
    either_parameter(pairs, names, 'wmf_medium', 'utm_medium') AS utm_medium,
    either_parameter(pairs, names, 'wmf_key', 'utm_key') AS utm_key,
    url_parameter(pairs, names, 'contact_id') AS contact_id,
    url_parameter(pairs, names, 'link_id') AS link_id,
    url_parameter(pairs, names, 'template') AS template,
    url_parameter(pairs, names, 'appeal') AS appeal,
    either_parameter(pairs, names, 'appeal-template', 'appeal_template') AS appeal_template,
    either_parameter(pairs, names, 'form-template', 'form_template') AS form_template,
    either_parameter(pairs, names, 'form-countryspecific', 'form_countryspecific') AS form_countryspecific
FROM pages
