-- Each month is judged by itself, whichever others share the query.
WITH edits AS (
    SELECT CAST(date_trunc('month', day) AS DATE) AS dt, day, wiki_id, page_id, revision_id, filename FROM edit_events
),

changes AS (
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

-- All revisions that a page had when it was suppressed. Later ones follow a restoration that left those hidden.
of_suppressed_pages AS (
    SELECT dt, wiki_id, revision_id, changed_at
    FROM edits
    JOIN suppressed_pages USING (dt, wiki_id, page_id)
    WHERE revision_id <= last_revision_id OR day < last_edit_day
),

-- A later snapshot that names the editor lifts an earlier snapshot's hiding. It never lifts the stream's, since the
-- exact time of a snapshot is not known. A file's name starts with its snapshot's month.
of_snapshots AS (
    SELECT dt, wiki_id, revision_id, max(changed_at) AS changed_at
    FROM changes
    JOIN edits USING (dt, wiki_id, revision_id)
    WHERE in_snapshot
    GROUP BY dt, wiki_id, revision_id
    HAVING max(left(changes.filename, 7))
        >= max(CASE WHEN regexp_full_match(edits.filename, $history_file) THEN left(edits.filename, 7) ELSE '' END)
),

hidings AS (
    SELECT dt, wiki_id, revision_id, changed_at FROM latest_events WHERE NOT is_shown
    UNION ALL SELECT dt, wiki_id, revision_id, changed_at FROM of_suppressed_pages
    UNION ALL SELECT dt, wiki_id, revision_id, changed_at FROM of_snapshots
),

-- An event that shows the editor lifts whatever hid them before it.
hidden AS (
    SELECT dt, wiki_id, revision_id
    FROM hidings
    LEFT JOIN latest_events USING (dt, wiki_id, revision_id)
    WHERE NOT coalesce(is_shown AND latest_events.changed_at > hidings.changed_at, false)
)

SELECT DISTINCT day, wiki_id, revision_id
FROM edits
SEMI JOIN hidden USING (dt, wiki_id, revision_id)
