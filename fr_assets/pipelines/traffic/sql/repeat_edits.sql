-- Two edits in a 1:1000 sample represent two thousand in the day, which only a bot makes.
SELECT day, event_time, filename, line_number
FROM (
    SELECT day, event_time, filename, line_number, count(*) OVER (PARTITION BY day, address) AS edits
    FROM private_requests
    WHERE is_sampled_edit
) AS counted
WHERE edits > 1
