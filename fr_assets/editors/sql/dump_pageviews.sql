-- A page has a row for each access method and for each title that leads to it.
-- The name is looked up afterwards, since carrying it through 30 million groups doubles their cost.
SELECT file, ($filenames::VARCHAR[])[file + 1] AS filename, day, project, page_id, sum(view_count) AS view_count,
    true AS from_dump
FROM kept
GROUP BY file, day, project, page_id
