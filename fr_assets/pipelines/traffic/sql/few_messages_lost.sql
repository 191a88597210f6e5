-- Sampling makes the mean of a few gaps vary, so a server's hour must exceed the limit by three standard errors. A
-- whole day has enough gaps to reveal a small loss across all servers.
WITH lossy_hours AS (
    FROM message_loss_hourly
    WHERE gap_count > 1
        AND gap_sum / gap_count - 3 * gap_deviation / sqrt(gap_count) > sample_rate / (1 - $max_loss) + 1e-9
),

-- `hours` is NULL for a whole day, and `server` for several servers.
losses AS (
    SELECT day, server, count(*) AS hours, 1 - sum(gap_count * sample_rate) / sum(gap_sum) AS loss
    FROM lossy_hours
    GROUP BY day, server
    UNION ALL
    SELECT day, if(min(server) = max(server), min(server), NULL), NULL,
        1 - sum(gap_count * sample_rate) / sum(gap_sum) AS loss
    FROM message_loss_hourly
    GROUP BY day
    HAVING sum(gap_sum) > 0 AND loss > $max_loss + 1e-9
)

SELECT printf(
    '%.1f%% of log messages were lost by %s %s %s',
    100 * loss,
    coalesce(server, 'all servers together'),
    CASE WHEN hours IS NULL THEN 'on' WHEN hours = 1 THEN 'in 1 hour of' ELSE 'in ' || hours || ' hours of' END,
    day::VARCHAR
) AS problem
FROM losses
-- A server that is alone would be named for the day and again for its hours.
QUALIFY row_number() OVER (PARTITION BY day, server ORDER BY round(loss, 3) DESC, hours NULLS FIRST) = 1
ORDER BY loss DESC, day, server NULLS FIRST
