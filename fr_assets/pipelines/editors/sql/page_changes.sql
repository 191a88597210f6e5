-- The rules for a page change event. The revision's editor gets the credit, not whoever performed the change.
WITH typed AS (
    SELECT
        origin, page_change_kind, wiki_id, meta, page,
        revision.editor AS editor,
        iso_time(revision.rev_dt) AS edit_time,
        whole_number(page.page_id) AS page_id,
        whole_number(revision.rev_id) AS revision_id,
        whole_number(revision.editor.user_central_id) AS user_central_id,
        CASE
            WHEN is_framing THEN 'stream framing'
            WHEN meta.domain = 'canary' THEN 'canary'
            -- An undelete or a change of visibility names a revision that was counted when it was made.
            WHEN page_change_kind NOT IN ('create', 'edit', 'move', '') THEN 'not an edit'
        END AS not_an_edit
    FROM lines
)

SELECT
    origin,
    CASE WHEN not_an_edit IS NULL THEN coalesce(
        missing('page_change_kind', page_change_kind),
        missing('wiki_id', wiki_id),
        mismatch('wiki_id', wiki_id, $wiki_id),
        bad_time('revision.rev_dt', edit_time, $first_day, $clock),
        CASE
            WHEN page_id IS NULL THEN 'page.page_id is missing or not a whole number'
            WHEN revision_id IS NULL THEN 'revision.rev_id is missing or not a whole number'
            WHEN user_central_id IS NULL AND editor.user_central_id IS NOT NULL
                THEN 'revision.editor.user_central_id is not a whole number'
        END
    ) END AS invalid,
    coalesce(not_an_edit, CASE
        WHEN try_cast(editor.is_temp AS BOOLEAN) THEN 'temporary account'
        WHEN coalesce(user_central_id, 0) = 0 THEN 'editor has no central id'
    END) AS ignored,
    CASE WHEN ignored IS NULL THEN struct_pack(wiki_id, revision_id) END AS event_id,
    CAST(edit_time AS DATE) AS day,
    user_central_id, wiki_id, page_id, revision_id,
    coalesce(try_cast(page.namespace_is_content AS BOOLEAN), page.namespace_id = '0', false) AS is_content_page,
    coalesce(try_cast(editor.is_bot AS BOOLEAN), false) AS is_bot,
    nullif(left(lower(meta.domain), 255), '') AS domain
FROM typed
