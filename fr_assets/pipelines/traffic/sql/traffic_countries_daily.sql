WITH days_with_edits_log AS (
    SELECT DISTINCT day FROM requests WHERE from_edits_log
),

counted AS (
    SELECT r.day, CASE WHEN r.is_save THEN 'save' ELSE 'view' END AS kind,
        r.wiki, r.project, r.language, r.access, r.country,
        r.crawler IS NOT NULL OR repeated.line_number IS NOT NULL AS is_bot, r.sample_rate
    FROM requests AS r
    LEFT JOIN days_with_edits_log AS logged ON logged.day = r.day
    LEFT JOIN repeat_edits AS repeated
        ON repeated.filename = r.filename AND repeated.line_number = r.line_number
            AND repeated.event_time = r.event_time
    WHERE (r.is_view AND NOT r.from_edits_log) OR (r.is_save AND (r.from_edits_log OR logged.day IS NULL))
)

SELECT day, kind, wiki, project, language, access, country, is_bot,
    count(*) AS sampled_count, sum(sample_rate) AS scaled_count
FROM counted
GROUP BY day, kind, wiki, project, language, access, country, is_bot
