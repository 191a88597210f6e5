-- The hour "*" is the whole day.
SELECT day, coalesce(two_digits(hour), '*') AS hour, sum(gap_count) AS events,
    rounded(sum(gap_sum) / sum(gap_count)) AS gap, rounded(sum(gap_sum / sample_rate)) AS corrected_events
FROM message_loss_hourly AS hours
WHERE gap_count > 0
GROUP BY GROUPING SETS ((day, hours.hour), (day))
