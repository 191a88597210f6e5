-- The rules for a row of the pageview_complete dump: project, title, page id, access method, total, hours.
WITH split AS (
    -- Trimming costs three times as much as splitting, so only lines that need it are trimmed.
    SELECT origin, stamp, string_split(CASE WHEN ends_with(line, ' ') THEN rtrim(line, ' ') ELSE line END, ' ') AS fields
    FROM lines
),

-- Counted from the right, since a title may hold spaces.
typed AS (
    SELECT
        origin, stamp,
        len(fields) AS field_count,
        fields[1] AS project,
        fields[-4] AS id_text,
        whole_number(fields[-4]) AS page_id,
        fields[-3] AS access_method,
        whole_number(fields[-2]) AS view_count
    FROM split
)

SELECT
    origin,
    CASE
        WHEN field_count < 5 THEN 'fewer than six fields'
        WHEN project = '' THEN 'project is missing'
        WHEN access_method NOT IN ('desktop', 'mobile-web', 'mobile-app') THEN 'access method is not known'
        WHEN view_count IS NULL OR view_count > 1e12 THEN 'view count is not a whole number up to a trillion'
        WHEN field_count > 5 AND page_id IS NULL AND id_text <> 'null' THEN 'page id is not a whole number or null'
    END AS invalid,
    -- Early dumps omit the page id where later dumps write null.
    CASE WHEN field_count = 5 OR page_id IS NULL THEN 'no page id' END AS ignored,
    NULL::INTEGER AS event_id,
    CAST(stamp AS DATE) AS day,
    project, page_id, view_count
FROM typed
