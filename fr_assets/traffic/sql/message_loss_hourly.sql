-- A server numbers its messages, so in a 1:N sample the numbers are N apart on average, and more if some were lost.
WITH timed AS (
    SELECT day, event_time, filename, line_number, server, sample_rate, service, is_view, sequence_number,
        lag(sequence_number) OVER (
            PARTITION BY day, server, sample_rate ORDER BY event_time, filename, line_number
        ) AS earlier
    FROM requests
    WHERE NOT from_edits_log
),

-- A counter that restarts or wraps falls below half, or crosses zero. A smaller step back is a line out of order.
runs AS (
    SELECT day, hour(event_time) AS hour, server, sample_rate, service, is_view, sequence_number,
        sum(CASE
            WHEN earlier >= 0 AND 2 * sequence_number < earlier OR earlier < 0 AND sequence_number >= 0 THEN 1 ELSE 0
        END) OVER (
            PARTITION BY day, server, sample_rate ORDER BY event_time, filename, line_number
            ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
        ) AS restarts
    FROM timed
),

stepped AS (
    SELECT day, hour, server, sample_rate, service, is_view,
        sequence_number - lag(sequence_number) OVER (
            PARTITION BY day, server, sample_rate, restarts ORDER BY sequence_number, hour
        ) AS step
    FROM runs
),

-- Neither a repeated line nor a leap beyond 32 bits tells of loss.
gaps AS (
    SELECT *, CASE WHEN step BETWEEN 1 AND 4294967295 THEN step END AS gap FROM stepped
),

by_service AS (
    SELECT day, hour, server, sample_rate, service, count(*) AS line_count,
        sum(CASE WHEN is_view THEN 1 ELSE 0 END) AS views,
        count(gap) AS gap_count, coalesce(sum(gap), 0) AS gap_sum,
        sum(CAST(gap AS DECIMAL(19, 0)) * gap) AS gap_squares,
        row_number() OVER (PARTITION BY day, hour, server, sample_rate ORDER BY count(*) DESC, service) AS place
    FROM gaps
    GROUP BY day, hour, server, sample_rate, service
),

hours AS (
    SELECT day, hour, server, sample_rate, max(CASE WHEN place = 1 THEN service END) AS role,
        sum(line_count) AS line_count, sum(views) AS views, sum(gap_count) AS gap_count, sum(gap_sum) AS gap_sum,
        CAST(sum(gap_sum) AS DOUBLE) / nullif(sum(gap_count), 0) AS mean_gap,
        CAST(sum(gap_squares) AS DOUBLE) / nullif(sum(gap_count), 0) AS mean_square
    FROM by_service
    GROUP BY day, hour, server, sample_rate
)

SELECT day, hour, server, role, sample_rate, gap_count, gap_sum,
    CASE WHEN gap_count > 0 THEN round(sqrt(abs(mean_square - mean_gap * mean_gap))) END AS gap_deviation,
    1 - sample_rate / mean_gap AS loss,
    line_count AS sampled_count,
    line_count * sample_rate AS scaled_count,
    round(line_count * coalesce(mean_gap, sample_rate)) AS corrected_count,
    views * sample_rate AS view_count,
    round(views * coalesce(mean_gap, sample_rate)) AS corrected_view_count
FROM hours
