-- An export covers the slots from its first row to its last. That one counts if the row is near its end.
SELECT
    date_diff('minute', $start, min(slot)) // 15 AS first,
    date_diff('minute', $start, max(last_time) + INTERVAL 5 MINUTE) // 15 AS stop
FROM campaign_slots
WHERE feed = 'export'
GROUP BY export
