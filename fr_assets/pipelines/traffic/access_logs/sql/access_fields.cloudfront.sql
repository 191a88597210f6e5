-- The fields of a line of CloudFront's, not yet validated. `fields` are in the order of CLOUDFRONT_FIELDS in readers.py.
WITH split AS (
    SELECT origin, line, positions, field_count, string_split(line, chr(9)) AS parts FROM lines
),

ordered AS (
    -- CloudFront encodes a percent sign again, as in Mozilla/5.0%2520(X11).
    SELECT *, list_transform(positions, lambda position: replace(parts[position], '%25', '%')) AS fields FROM split
)

SELECT origin,
    CASE WHEN NOT starts_with(line, '#') AND len(parts) <> field_count THEN 'not as many fields as #Fields names' END
        AS malformed,
    CASE WHEN starts_with(line, '#') THEN 'a heading' END AS unwanted,
    iso_time(fields[1] || 'T' || fields[2] || 'Z') AS event_time,
    -- The second is the distribution's own name.
    coalesce(nullif(fields[12], '-'), fields[13]) AS logged_host,
    coalesce(fields[8], '-') AS logged_client,
    fields[3] AS method,
    concat_ws('?', fields[4], nullif(fields[6], '-')) AS target,
    fields[5] AS status,
    fields[7] AS bytes_text,
    nullif(fields[14], '-') AS logged_type,
    fields[10] AS referer,
    fields[11] AS agent,
    replace(fields[9], '%2C', ',') AS forwarded_for
FROM ordered
