-- The rows of landingpageimpression_raw for the files of the batch. MySQL would round a fraction of a second up.
SELECT
    date_trunc('second', event_time) AS timestamp,
    utm_source, utm_campaign, utm_medium, utm_key, landingpage,
    project_ids.id AS project_id, language_ids.id AS language_id, country_ids.id AS country_id,
    file_id, line_number
FROM landing_events
JOIN batch_files USING (filename)
JOIN project_ids ON project_ids.code = project
JOIN language_ids ON language_ids.code = lower(language)
JOIN country_ids ON country_ids.code = country
