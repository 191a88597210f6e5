-- The rules for a row of pageview_hourly. pandas writes a column of numbers that has gaps as 12.0.
WITH typed AS (
    SELECT
        origin, not_a_row,
        lower(project) AS project,
        lower(agent_type) AS agent_type,
        coalesce(lower(page_id) IN ('null', '\n', 'nan', 'none', 'na', 'n/a'), true) AS lacks_page_id,
        whole_number(regexp_replace(page_id, '[.]00?$', '')) AS page_id,
        whole_number(regexp_replace(view_count, '[.]00?$', '')) AS view_count,
        try_cast(regexp_replace(year || '-' || month || '-' || day, '[.]00?\b', '', 'g') AS DATE) AS day
    FROM lines
)

SELECT
    origin,
    CASE WHEN not_a_row IS NULL THEN coalesce(
        missing('project', project),
        mismatch('project', project, '[a-z0-9._-]{1,255}'),
        bad_time('year-month-day', day, $first_day, $clock),
        CASE
            WHEN coalesce(agent_type, '') NOT IN ('user', 'spider', 'automated') THEN 'agent_type is not known'
            WHEN view_count IS NULL OR view_count > 1e12 THEN 'view count is not a whole number up to a trillion'
            WHEN page_id IS NULL AND NOT lacks_page_id THEN 'page id is not a whole number or null'
        END
    ) END AS invalid,
    coalesce(not_a_row, CASE WHEN agent_type <> 'user' THEN 'not a person' WHEN lacks_page_id THEN 'no page id' END) AS ignored,
    NULL::INTEGER AS event_id,
    day, project, page_id, view_count
FROM typed
