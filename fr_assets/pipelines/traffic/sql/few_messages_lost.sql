-- Sampling makes the mean of a few gaps vary, so a server's hour must exceed the limit by three standard errors. A
-- whole day has enough gaps to reveal a small loss across all servers.
WITH lossy_hours AS (
    FROM message_loss_hourly
    WHERE gap_count > 1
        AND gap_sum / gap_count - 3 * gap_deviation / sqrt(gap_count) > sample_rate / (1 - $max_loss) + 1e-9
),

losses AS (
    SELECT day, server || ' in ' || count(*) || CASE WHEN count(*) = 1 THEN ' hour' ELSE ' hours' END || ' of' AS place,
        1 - sum(gap_count * sample_rate) / sum(gap_sum) AS loss
    FROM lossy_hours
    GROUP BY day, server
    UNION ALL
    SELECT day, 'all servers together on', 1 - sum(gap_count * sample_rate) / sum(gap_sum) AS loss
    FROM message_loss_hourly
    GROUP BY day
    HAVING sum(gap_sum) > 0 AND loss > $max_loss + 1e-9
)

SELECT printf('%.1f%% of log messages were lost by %s %s', 100 * loss, place, day::VARCHAR) FROM losses
ORDER BY loss DESC, day, place
