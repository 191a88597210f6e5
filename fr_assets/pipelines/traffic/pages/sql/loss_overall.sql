SELECT 1 - sum(gap_count * sample_rate) / nullif(sum(gap_sum), 0) AS loss, count(DISTINCT server) AS servers
FROM message_loss_hourly
