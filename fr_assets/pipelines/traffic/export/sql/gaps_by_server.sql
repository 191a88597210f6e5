SELECT server, two_digits(hour), sum(gap_count), sum(gap_sum), rounded(sum(gap_sum) / sum(gap_count))
FROM message_loss_hourly
WHERE gap_count > 0
GROUP BY server, hour
ORDER BY ALL
