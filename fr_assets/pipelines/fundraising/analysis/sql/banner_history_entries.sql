WITH unnested AS (
    SELECT
        file, filename, line_number, day, event_id AS log_id, sample_rate,
        unnest(entries) AS parts,
        generate_subscripts(entries, 1) AS position
    FROM kept
)

SELECT
    file, filename, line_number, day, log_id, position, sample_rate,
    left(coalesce(parts[1], ''), 255) AS banner,
    left(coalesce(array_to_string(parts[2:-3], '|'), ''), 255) AS campaign,
    make_timestamp(CAST(parts[-2] AS BIGINT) * 1000000) AS seen_at,
    parts[-1] AS status_code,
    coalesce(nullif(split_part($statuses, ',', whole_number(split_part(parts[-1], '.', 1)) + 1), ''), 'unknown') AS status,
    CASE
        WHEN NOT contains(parts[-1], '.') THEN ''
        ELSE coalesce(nullif(split_part($reasons, ',', whole_number(split_part(parts[-1], '.', 2)) + 1), ''), 'unknown')
    END AS reason
FROM unnested
