SELECT address, count(*) AS lines
FROM private_requests
JOIN requests USING (filename, line_number)
WHERE mime_class = 'page' AND NOT from_edits_log
GROUP BY address
