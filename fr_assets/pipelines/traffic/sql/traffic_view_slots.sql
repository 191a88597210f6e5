WITH views AS (
    SELECT day, date_trunc('minute', event_time) AS minute, sample_rate
    FROM requests
    WHERE site IS NOT NULL AND is_view AND crawler IS NULL AND NOT from_edits_log
),

slotted AS (
    SELECT *, minute - (extract(minute FROM minute) % 15) * INTERVAL 1 MINUTE AS slot FROM views
)

SELECT day, slot, sum(sample_rate) AS views FROM slotted GROUP BY day, slot
