-- A line's fields, as a list: 1 server, 2 sequence number, 3 time, 4 duration, 5 client, 6 status, 7 bytes, 8 method,
-- 9 URL, 10 peer, 11 mime type, 12 referer, 13 X-Forwarded-For, 14 agent, 15 Accept-Language, 16 X-Analytics.
WITH separated AS (
    SELECT *, regexp_matches(line, '^[^ \t]*\t') AS by_tabs FROM lines
),

split AS (
    SELECT *, string_split(line, CASE WHEN by_tabs THEN chr(9) ELSE ' ' END) AS parts FROM separated
)

SELECT origin, filename, sample_rate, line, by_tabs,
    CASE
        WHEN by_tabs OR len(parts) < 14 THEN parts
        WHEN len(parts) = 14 AND regexp_full_match(parts[10], $peer) AND NOT ends_with(parts[11], ';') THEN parts
        -- Some field contains a space, so the fields are identified by pattern.
        ELSE parts[:8] || list_transform(
            [regexp_extract(line, $spaced_line, ['url', 'peer', 'mime', 'referer', 'forwarded_for', 'agent'])],
            lambda f: CASE WHEN f.url <> '' THEN [f.url, f.peer, f.mime, f.referer, f.forwarded_for, f.agent] END
        )[1]
    END AS fields,
    len(parts) AS part_count
FROM split
