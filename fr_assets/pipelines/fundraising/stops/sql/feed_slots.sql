SELECT
    feed,
    date_diff('minute', $start, slot) // 15 AS place,
    max(file_weight) AS file_weight,
    -- A slot without a file may still have the few events that fell into the files beside it.
    max(last_time) - min(first_time) >= INTERVAL 450 SECOND AS is_spanned
FROM campaign_slots
WHERE feed <> 'export'
GROUP BY feed, slot
