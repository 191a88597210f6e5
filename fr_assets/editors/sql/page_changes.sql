-- The rules for a page change event. The revision's editor gets the credit, not whoever performed the change.
WITH parsed AS (
    SELECT origin, line, json_fields(line, '{
        "page_change_kind": "VARCHAR",
        "wiki_id": "VARCHAR",
        "meta": {"domain": "VARCHAR"},
        "page": {"page_id": "VARCHAR", "namespace_id": "VARCHAR", "namespace_is_content": "BOOLEAN"},
        "revision": {
            "rev_id": "VARCHAR",
            "rev_dt": "VARCHAR",
            "editor": {"user_central_id": "VARCHAR", "is_temp": "BOOLEAN", "is_bot": "BOOLEAN"}
        }
    }') AS event
    FROM lines
),

typed AS (
    SELECT
        origin, line, event,
        event.page_change_kind AS kind,
        event.revision.editor AS editor,
        iso_time(event.revision.rev_dt) AS edit_time,
        whole_number(event.page.page_id) AS page_id,
        whole_number(event.revision.rev_id) AS revision_id,
        whole_number(event.revision.editor.user_central_id) AS user_central_id,
        CASE
            WHEN event.meta.domain = 'canary' THEN 'canary'
            -- An undelete or a change of visibility names a revision that was counted when it was made.
            WHEN event.page_change_kind NOT IN ('create', 'edit', 'move') THEN 'not an edit'
        END AS not_an_edit
    FROM parsed
)

SELECT
    origin,
    CASE WHEN not_an_edit IS NULL THEN coalesce(
        CASE WHEN event IS NULL THEN 'not a JSON object' END,
        missing('page_change_kind', kind),
        missing('wiki_id', event.wiki_id),
        mismatch('wiki_id', event.wiki_id, '[a-z0-9_-]{1,64}'),
        not_text(event.meta.domain, line, '$.meta.domain'),
        bad_time('revision.rev_dt', edit_time, $first_day, $clock),
        CASE
            WHEN page_id IS NULL THEN 'page.page_id is missing or not a whole number'
            WHEN revision_id IS NULL THEN 'revision.rev_id is missing or not a whole number'
            WHEN user_central_id IS NULL AND editor.user_central_id IS NOT NULL
                THEN 'revision.editor.user_central_id is not a whole number'
        END
    ) ELSE not_text(kind, line, '$.page_change_kind') END AS invalid,
    coalesce(not_an_edit, CASE
        WHEN editor.is_temp THEN 'temporary account'
        WHEN coalesce(user_central_id, 0) = 0 THEN 'editor has no central id'
    END) AS ignored,
    CASE WHEN ignored IS NULL THEN {'wiki': event.wiki_id, 'revision': revision_id} END AS event_id,
    CAST(edit_time AS DATE) AS day,
    user_central_id,
    event.wiki_id,
    page_id,
    revision_id,
    coalesce(event.page.namespace_is_content, event.page.namespace_id = '0', false) AS is_content_page,
    coalesce(editor.is_bot, false) AS is_bot,
    nullif(left(lower(event.meta.domain), 255), '') AS domain
FROM typed
