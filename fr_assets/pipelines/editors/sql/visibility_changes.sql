-- Filed under the revision's day and not the event's, so that a change makes only that month stale.
SELECT file, filename, line_number, day, wiki_id, page_id, revision_id, visibility, changed_at, received_at
FROM kept
WHERE visibility IS NOT NULL
