WITH edits AS (
    SELECT r.day, r.crawler IS NOT NULL OR repeated.line_number IS NOT NULL AS is_bot, r.wiki,
        CASE WHEN r.source = 'internal' OR r.referer_site = '-' THEN r.referer_site ELSE 'ext' END AS referer,
        r.status, r.mime, r.arguments, r.sample_rate
    FROM requests AS r
    LEFT JOIN repeat_edits AS repeated
        ON repeated.filename = r.filename AND repeated.line_number = r.line_number
            AND repeated.event_time = r.event_time
    WHERE r.is_edit AND NOT r.from_edits_log
)

SELECT day, is_bot, wiki, referer, status, mime, arguments, count(*) AS sampled_count, sum(sample_rate) AS scaled_count
FROM edits
GROUP BY day, is_bot, wiki, referer, status, mime, arguments
