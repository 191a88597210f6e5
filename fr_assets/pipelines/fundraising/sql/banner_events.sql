-- The rules for a banner event, whichever log it came from. Text is cut to the widths of MySQL's columns.
WITH typed AS (
    SELECT
        *,
        -- A reader's URL can set the rate to anything. Below a millionth, one event would swamp every count.
        CASE WHEN try_cast(client_rate AS DOUBLE) BETWEEN 1e-6 AND 1 THEN CAST(client_rate AS DOUBLE) END AS usable_rate,
        -- With campaign fallback, the other fields describe only the last campaign tried.
        try(json_transform(campaign_statuses, '[{"campaign": "VARCHAR", "statusCode": "VARCHAR"}]')) AS tries
    FROM banner_fields
)
SELECT
    origin, event_id, address,
    -- Fields are validated only if the request reports an event.
    coalesce(malformed, CASE WHEN is_event THEN coalesce(
        bad_time('dt', event_time, $first_day, $clock),
        missing('db', db),
        missing('uselang', uselang),
        mismatch('banner', banner, $banner_pattern),
        mismatch('campaign', campaign, $text_pattern),
        mismatch('db', db, $project_pattern),
        mismatch('project', project, $project_pattern),
        mismatch('uselang', uselang, $language_pattern),
        mismatch('country', country, $country_pattern),
        CASE WHEN $divide_by_client_rate AND client_rate <> '' AND usable_rate IS NULL
            THEN client_rate_field || ' is not a rate above 0 and at most 1' END
    ) END) AS invalid,
    coalesce(unwanted, CASE WHEN NOT shown THEN 'banner not shown' END) AS ignored,
    CAST(event_time AS DATE) AS day,
    event_time,
    left(coalesce(banner, ''), 255) AS banner,
    left(coalesce(campaign, ''), 255) AS campaign,
    left(db, 128) AS project,
    left(uselang, 24) AS language,
    left(upper(coalesce(nullif(country, ''), 'XX')), 8) AS country,
    left(coalesce(region, ''), 255) AS region,
    left(coalesce(device, ''), 255) AS device,
    try_cast(bucket AS INTEGER) AS bucket,
    NOT try_cast(anonymous AS BOOLEAN) AS logged_in,
    coalesce(try_cast(debug AS BOOLEAN), false) AS debug,
    shown,
    left(coalesce(status_code, ''), 255) AS status_code,
    left(coalesce(reason, ''), 255) AS reason,
    left(coalesce(tries[1].campaign, campaign, ''), 255) AS first_campaign,
    left(coalesce(tries[1].statusCode, status_code, ''), 255) AS first_status_code,
    file_weight,
    usable_rate AS client_rate,
    feed,
    left(coalesce(campaign_category, ''), 255) AS campaign_category,
    left(coalesce(banner_category, ''), 255) AS banner_category,
    left(coalesce(test_identifiers, ''), 255) AS test_identifiers,
    left(coalesce(typed.project, ''), 128) AS project_family,
    left(coalesce(result, ''), 255) AS result,
    try_cast(banner_count AS INTEGER) AS banner_count,
    left(coalesce(requested_banner, ''), 255) AS requested_banner,
    left(coalesce(error_message, ''), 255) AS error_message,
    CASE
        WHEN len(tries) > 1 THEN left(array_to_string(
            list_transform(tries, lambda attempt: concat(attempt.campaign, ' (', attempt.statusCode, ')')), ', '
        ), 1000)
        ELSE ''
    END AS campaigns_tried,
    try_cast(uses_legacy AS BOOLEAN) AS uses_legacy,
    try_cast(not_guaranteed AS BOOLEAN) AS not_guaranteed,
    try_cast(alter_function_missing AS BOOLEAN) AS alter_function_missing
FROM typed
