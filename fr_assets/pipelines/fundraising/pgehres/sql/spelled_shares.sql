-- Each current file's impressions in the minutes that the batch touches, by cell, with spellings not yet merged.
SELECT
    filename,
    date_trunc('minute', event_time) AS timestamp,
    banner,
    campaign,
    CASE WHEN regexp_full_match(project, $detail_projects) THEN project ELSE 'other_project' END AS project,
    CASE
        WHEN len($detail_languages::VARCHAR[]) = 0 OR list_contains($detail_languages::VARCHAR[], lower(language))
        THEN lower(language) ELSE 'other'
    END AS language,
    country,
    fsum(file_weight / CASE WHEN $divide_by_client_rate THEN coalesce(client_rate, 1) ELSE 1 END) AS weight
FROM banner_events
WHERE shown
    AND event_time >= $first_minute AND event_time < $last_minute + INTERVAL 1 MINUTE
    AND date_trunc('minute', event_time) IN (FROM minutes)
    AND filename IN (SELECT filename FROM current_files)
GROUP BY 1, 2, 3, 4, 5, 6, 7
