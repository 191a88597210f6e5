-- A second click on Donate resends a log. Keep the copy from the earliest day, and then the first by file name.
WITH logs AS (
    SELECT
        day, log_id, filename, line_number,
        lag(day) OVER (PARTITION BY log_id ORDER BY day, filename, line_number) AS last_sent
    FROM banner_history_entries
    GROUP BY day, log_id, filename, line_number
)

SELECT entries.*
FROM banner_history_entries AS entries
JOIN logs ON logs.filename = entries.filename AND logs.line_number = entries.line_number
WHERE logs.last_sent IS NULL OR date_diff('day', logs.last_sent, logs.day) > $page_view_days
