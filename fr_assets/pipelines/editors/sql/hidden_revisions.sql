-- Each month is judged by itself, whichever others share the query.
WITH changes AS (
    SELECT
        CAST(date_trunc('month', day) AS DATE) AS dt, wiki_id, revision_id, changed_at, received_at, filename,
        visibility = 'hidden in snapshot' AS in_snapshot,
        visibility IN ('show', 'restore page') AS is_shown
    FROM visibility_changes
),

-- The stream's latest word on each revision. Where the times are equal, hiding wins.
latest_events AS (
    SELECT dt, wiki_id, revision_id, changed_at, is_shown
    FROM changes
    WHERE NOT in_snapshot
    QUALIFY row_number() OVER (
        PARTITION BY dt, wiki_id, revision_id ORDER BY changed_at DESC, received_at DESC NULLS LAST, is_shown
    ) = 1
),

-- A later snapshot that names the editor lifts an earlier snapshot's hiding. It never lifts the stream's, since the
-- exact time of a snapshot is not known. A file's name starts with its snapshot's month.
of_snapshots AS (
    SELECT dt, wiki_id, revision_id, max(changed_at) AS changed_at
    FROM changes
    JOIN edit_events AS edits USING (wiki_id, revision_id)
    WHERE in_snapshot AND dt = CAST(date_trunc('month', day) AS DATE)
    GROUP BY dt, wiki_id, revision_id
    HAVING max(left(changes.filename, 7))
        >= max(CASE WHEN regexp_full_match(edits.filename, $history_file) THEN left(edits.filename, 7) ELSE '' END)
),

of_revisions AS (
    SELECT dt, wiki_id, revision_id, changed_at FROM latest_events WHERE NOT is_shown
    UNION ALL SELECT dt, wiki_id, revision_id, changed_at FROM of_snapshots
),

hidings AS (
    SELECT dt, day, wiki_id, revision_id, CAST(NULL AS BIGINT) AS page_id, changed_at
    FROM of_revisions
    JOIN edit_events USING (wiki_id, revision_id)
    WHERE dt = CAST(date_trunc('month', day) AS DATE)
    UNION ALL
    -- All revisions that a page had when it was suppressed. Later ones follow a restoration that left those hidden.
    SELECT CAST(date_trunc('month', day) AS DATE) AS dt, day, wiki_id, revision_id, page_id, changed_at
    FROM edit_events
    JOIN suppressed_pages USING (wiki_id, page_id)
    WHERE revision_id <= last_revision_id OR day < last_edit_day
)

-- An event that shows the editor lifts whatever hid them before it.
SELECT DISTINCT day, wiki_id, revision_id, page_id
FROM hidings
LEFT JOIN latest_events USING (dt, wiki_id, revision_id)
WHERE NOT coalesce(is_shown AND latest_events.changed_at > hidings.changed_at, false)
