-- The rules for a page change event. The revision's editor gets the credit, not whoever performed the change.
WITH typed AS (
    SELECT
        origin, page_change_kind, wiki_id, meta, page,
        revision.editor AS editor,
        iso_time(revision.rev_dt) AS edit_time,
        whole_number(page.page_id) AS page_id,
        whole_number(revision.rev_id) AS revision_id,
        whole_number(revision.editor.user_central_id) AS user_central_id,
        page_change_kind IN ('create', 'edit', 'move') AS is_edit,
        NOT try_cast(revision.is_editor_visible AS BOOLEAN) AS is_hidden,
        -- The deletion of a page whose last editor was hidden anyway has a performer, and no prior visibility.
        page_change_kind = 'delete' AND is_hidden
            AND (performer IS NULL OR prior_state.revision.is_editor_visible IS NOT NULL) AS is_suppression,
        CASE
            WHEN is_suppression THEN 'suppress page'
            WHEN is_hidden THEN 'hide'
            WHEN page_change_kind = 'undelete' AND NOT is_hidden THEN 'restore page'
            WHEN page_change_kind = 'visibility_change' AND NOT is_hidden THEN 'show'
        END AS visibility,
        -- An undelete may give a page a new id.
        CASE WHEN visibility = 'restore page' THEN whole_number(prior_state.page.page_id) END AS former_page_id,
        CASE WHEN visibility IS NOT NULL OR $names THEN iso_time(meta.dt) END AS received_at,
        CASE WHEN visibility IS NOT NULL THEN coalesce(iso_time(dt), received_at) END AS changed_at,
        CASE
            WHEN is_framing THEN 'stream framing'
            WHEN meta.domain = 'canary' THEN 'canary'
            -- The other kinds name a revision that was counted when it was made.
            WHEN NOT is_edit AND page_change_kind <> '' AND visibility IS NULL THEN 'not an edit'
        END AS irrelevant
    FROM lines
)

SELECT
    origin,
    CASE WHEN irrelevant IS NULL THEN coalesce(
        missing('page_change_kind', page_change_kind),
        missing('wiki_id', wiki_id),
        mismatch('wiki_id', wiki_id, $wiki_id),
        bad_time('revision.rev_dt', edit_time, $first_day, $clock),
        CASE
            WHEN page_id IS NULL THEN 'page.page_id is missing or not a whole number'
            WHEN revision_id IS NULL THEN 'revision.rev_id is missing or not a whole number'
            WHEN user_central_id IS NULL AND editor.user_central_id IS NOT NULL
                THEN 'revision.editor.user_central_id is not a whole number'
            -- A hiding without a time is taken all the same, and nothing lifts it.
            WHEN visibility IS NOT NULL AND NOT is_hidden THEN bad_time('dt', changed_at, $first_day, $clock)
        END
    ) END AS invalid,
    CASE
        WHEN try_cast(editor.is_temp AS BOOLEAN) THEN 'temporary account'
        WHEN coalesce(user_central_id, 0) = 0 THEN 'editor has no central id'
    END AS uncredited,
    coalesce(irrelevant, CASE WHEN visibility IS NULL THEN uncredited END) AS ignored,
    is_edit AND uncredited IS NULL AS is_credited,
    CASE WHEN ignored IS NULL AND visibility IS NULL THEN struct_pack(wiki_id, revision_id) END AS event_id,
    CAST(edit_time AS DATE) AS day,
    user_central_id, wiki_id, page_id, revision_id,
    coalesce(try_cast(page.namespace_is_content AS BOOLEAN), page.namespace_id = '0', false) AS is_content_page,
    coalesce(try_cast(editor.is_bot AS BOOLEAN), false) AS is_bot,
    nullif(left(lower(meta.domain), 255), '') AS domain,
    visibility, former_page_id, received_at,
    CASE WHEN visibility IS NOT NULL THEN coalesce(changed_at, TIMESTAMP '9999-01-01') END AS changed_at,
    CASE WHEN $names AND is_credited AND is_hidden IS NOT true THEN editor.user_text END AS user_name,
    CASE WHEN $names AND is_suppression IS NOT true THEN page.page_title END AS page_title,
    CASE WHEN $names THEN coalesce(received_at, edit_time) END AS named_at
FROM typed
