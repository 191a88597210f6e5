-- The fields of a request for beacon/impression, not yet validated.
WITH parameters AS (
    SELECT
        origin, event_time, event_id, address, malformed,
        -- Old logs also hold the requests that fetched a banner.
        coalesce(unwanted, CASE WHEN contains(location, 'Special:BannerRandom') THEN 'not an impression' END) AS unwanted,
        url_parameter(pairs, names, 'banner') AS banner,
        url_parameter(pairs, names, 'campaign') AS campaign,
        url_parameter(pairs, names, 'project') AS project,
        url_parameter(pairs, names, 'db') AS db,
        url_language(pairs, names) AS uselang,
        url_parameter(pairs, names, 'country') AS country,
        url_parameter(pairs, names, 'region') AS region,
        url_parameter(pairs, names, 'device') AS device,
        url_parameter(pairs, names, 'bucket') AS bucket,
        url_parameter(pairs, names, 'anonymous') AS anonymous,
        url_parameter(pairs, names, 'debug') AS debug,
        url_parameter(pairs, names, 'reason') AS reason,
        url_parameter(pairs, names, 'result') AS result,
        url_parameter(pairs, names, 'statuscode') AS status_code,
        url_parameter(pairs, names, 'campaignstatuses') AS campaign_statuses,
        url_parameter(pairs, names, 'recordimpressionsamplerate') AS client_rate,
        url_parameter(pairs, names, 'campaigncategory') AS campaign_category,
        url_parameter(pairs, names, 'bannercategory') AS banner_category,
        url_parameter(pairs, names, 'testidentifiers') AS test_identifiers,
        url_parameter(pairs, names, 'banner_count') AS banner_count,
        url_parameter(pairs, names, 'requestedbanner') AS requested_banner,
        url_parameter(pairs, names, 'errormsg') AS error_message,
        url_parameter(pairs, names, 'campaigncategoryuseslegacy') AS uses_legacy,
        url_parameter(pairs, names, 'bannersnotguaranteedtodisplay') AS not_guaranteed,
        url_parameter(pairs, names, 'alterfunctionmissing') AS alter_function_missing,
        -- The number in the file's name is N for a 1-in-N sample.
        CAST(coalesce(sample_rate, 1) AS DOUBLE) AS file_weight
    FROM requests
)
SELECT
    *,
    CASE WHEN status_code <> '' THEN status_code = '6' ELSE result IS DISTINCT FROM 'hide' END AS shown,
    'recordImpressionSampleRate' AS client_rate_field,
    'beacon' AS feed,
    unwanted IS NULL AS is_event
FROM parameters
