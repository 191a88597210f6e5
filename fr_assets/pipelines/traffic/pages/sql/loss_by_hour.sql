-- The five servers that lose most. By hour for up to a week, else by day.
WITH worst AS (
    SELECT server
    FROM message_loss_hourly
    GROUP BY server
    ORDER BY sum(gap_count * sample_rate) / nullif(sum(gap_sum), 0) NULLS LAST, server
    LIMIT 5
),

span AS (SELECT max(day) - min(day) < 7 AS is_short FROM message_loss_hourly)

SELECT
    day + to_hours(if(is_short, hour, 0)) AS time,
    server,
    1 - sum(gap_count * sample_rate) / sum(gap_sum) AS loss
FROM message_loss_hourly
SEMI JOIN worst USING (server)
CROSS JOIN span
GROUP BY time, server
HAVING sum(gap_sum) > 0
ORDER BY time, server
