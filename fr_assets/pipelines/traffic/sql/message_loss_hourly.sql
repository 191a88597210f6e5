-- A server numbers its messages, so in a 1:N sample the numbers are N apart on average, and more if some were lost.
WITH by_service AS (
    SELECT day, hour(event_time) AS hour, server, sample_rate, filename, service, count(*) AS line_count,
        sum(CASE WHEN is_view THEN 1 ELSE 0 END) AS views, count(site) AS own_count
    FROM requests
    WHERE NOT from_edits_log AND server IS NOT NULL
    GROUP BY day, hour(event_time), server, sample_rate, filename, service
),

-- Only Wikimedia's caches number their messages, whatever the server of an own site puts in that field.
numbering AS (
    SELECT day, server FROM by_service GROUP BY day, server HAVING sum(own_count) = 0
),

-- Number the streams and files, since sorting lines by numbers takes half as long as by names.
streams AS (
    SELECT day, server, sample_rate, filename,
        CAST(dense_rank() OVER (ORDER BY day, server, sample_rate) AS INTEGER) AS stream,
        CAST(dense_rank() OVER (ORDER BY filename) AS INTEGER) AS file_rank
    FROM (SELECT DISTINCT day, server, sample_rate, filename FROM by_service) AS found
    JOIN numbering USING (day, server)
),

timed AS (
    SELECT stream, event_time, file_rank, line_number, sequence_number,
        lag(sequence_number) OVER (PARTITION BY stream ORDER BY event_time, file_rank, line_number) AS earlier
    FROM requests
    JOIN streams USING (day, server, sample_rate, filename)
    WHERE NOT from_edits_log
),

-- A counter that restarts or wraps falls below half, or crosses zero. A smaller step back is a line out of order.
marked AS (
    SELECT stream, event_time, file_rank, line_number, sequence_number,
        earlier >= 0 AND 2 * sequence_number < earlier OR earlier < 0 AND sequence_number >= 0 AS is_restart
    FROM timed
),

restarted AS (
    SELECT DISTINCT stream FROM marked WHERE is_restart
),

-- Restarts are rare, and counting them takes another sort.
runs AS (
    SELECT stream, hour(event_time) AS hour, sequence_number, 0 AS restarts
    FROM marked
    WHERE stream NOT IN (SELECT stream FROM restarted)
    UNION ALL
    SELECT stream, hour(event_time) AS hour, sequence_number,
        count(CASE WHEN is_restart THEN 1 END) OVER (
            PARTITION BY stream ORDER BY event_time, file_rank, line_number
            ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
        ) AS restarts
    FROM marked
    WHERE stream IN (SELECT stream FROM restarted)
),

stepped AS (
    SELECT stream, hour,
        sequence_number - lag(sequence_number) OVER (PARTITION BY stream, restarts ORDER BY sequence_number, hour) AS gap
    FROM runs
),

-- Neither a repeated line nor a jump beyond 32 bits indicates loss.
gaps AS (
    SELECT stream, hour, count(*) AS gap_count, sum(gap) AS gap_sum,
        sum(CAST(gap AS DECIMAL(19, 0)) * gap) AS gap_squares
    FROM stepped
    WHERE gap BETWEEN 1 AND 4294967295
    GROUP BY stream, hour
),

ranked AS (
    SELECT day, hour, server, sample_rate, service, sum(line_count) AS line_count, sum(views) AS views,
        row_number() OVER (PARTITION BY day, hour, server, sample_rate ORDER BY sum(line_count) DESC, service) AS place
    FROM by_service
    GROUP BY day, hour, server, sample_rate, service
),

counted AS (
    SELECT day, hour, server, sample_rate, max(CASE WHEN place = 1 THEN service END) AS role,
        sum(line_count) AS line_count, sum(views) AS views
    FROM ranked
    GROUP BY day, hour, server, sample_rate
),

hours AS (
    SELECT day, hour, server, sample_rate, role, line_count, views,
        coalesce(gap_count, 0) AS gap_count, coalesce(gap_sum, 0) AS gap_sum,
        CAST(gap_sum AS DOUBLE) / gap_count AS mean_gap, CAST(gap_squares AS DOUBLE) / gap_count AS mean_square
    FROM counted
    JOIN (SELECT DISTINCT stream, day, server, sample_rate FROM streams) AS numbered USING (day, server, sample_rate)
    LEFT JOIN gaps USING (stream, hour)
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
