-- A page has a row for each access method and for each title that leads to it.
SELECT file, filename, day, project, page_id, sum(view_count) AS view_count, true AS from_dump
FROM kept
GROUP BY file, filename, day, project, page_id
