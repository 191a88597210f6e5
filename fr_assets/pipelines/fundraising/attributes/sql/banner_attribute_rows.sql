SELECT file, filename, line_number, left(banner, 255) AS banner, left(cell.key, 64) AS attribute, left(cell.value, 255) AS value
FROM (SELECT *, unnest(map_entries(attributes)) AS cell FROM kept)
