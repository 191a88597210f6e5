-- A page has a row for each hour, title, access method, place and so on.
SELECT file, filename, day, project, page_id, sum(view_count) AS view_count, false AS from_dump
FROM kept
GROUP BY file, filename, day, project, page_id
