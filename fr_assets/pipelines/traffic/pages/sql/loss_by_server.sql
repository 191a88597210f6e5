-- Without loss, the steps between sampled sequence numbers average the sample rate.
SELECT
    server,
    1 - sum(gap_count * sample_rate) / nullif(sum(gap_sum), 0) AS loss,
    sum(scaled_count) AS requests,
    sum(corrected_count) AS corrected
FROM message_loss_hourly
GROUP BY server
ORDER BY 2 DESC NULLS LAST, server
