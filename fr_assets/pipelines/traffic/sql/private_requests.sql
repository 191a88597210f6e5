SELECT file, CAST(event_time AS DATE) AS day, event_time, address, referer,
    CASE WHEN is_edit THEN sample_rate > 1 AND is_public AND is_address(address) ELSE false END AS is_sampled_edit,
    edit_line, filename, line_number
FROM kept
