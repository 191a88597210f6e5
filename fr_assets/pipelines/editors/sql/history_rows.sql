-- The rules for a row of mediawiki_history. Positions are those among 76 columns. The layout with 78 has one more
-- before the event's fields, and another before the page's.
WITH split AS (
    SELECT origin, filename, string_split(line, chr(9)) AS fields, CAST(len(fields) = 78 AS INTEGER) AS shift FROM lines
),

named AS (
    SELECT
        origin,
        len(fields) AS field_count,
        fields[1] AS wiki_id,
        fields[2 + shift] = 'revision' AND fields[3 + shift] = 'create' AS is_edit,
        iso_time(fields[4 + shift] || 'Z') AS edit_time,
        fields[7 + shift] AS central_id_text,
        fields[14 + shift] AS bot_by_then,
        fields[20 + shift] AS is_temporary,
        fields[21 + shift] AS is_permanent,
        fields[27 + 2 * shift] AS page_id_text,
        fields[30 + 2 * shift] AS namespace_then,
        fields[31 + 2 * shift] AS is_content_then,
        fields[32 + 2 * shift] AS namespace_now,
        fields[33 + 2 * shift] AS is_content_now,
        whole_number(central_id_text) AS user_central_id,
        whole_number(page_id_text) AS page_id,
        whole_number(fields[59 + 2 * shift]) AS revision_id,
        -- The hidden parts are any of text, comment and user.
        contains(fields[62 + 2 * shift], 'user') AS is_hidden,
        fields[63 + 2 * shift] = 'true' AND fields[35 + 2 * shift] = 'true' AS may_be_suppressed_page,
        fields[9 + shift] AS name_now,
        fields[29 + 2 * shift] AS title_now,
        -- A snapshot is taken when its month has ended. A topic's files name no snapshot.
        CASE WHEN is_hidden OR may_be_suppressed_page OR $names THEN
            coalesce(try_cast(left(filename, 7) || '-01' AS DATE) + INTERVAL 1 MONTH, edit_time)
        END AS snapshot_time
    FROM split
)

SELECT
    origin,
    CASE
        WHEN field_count NOT IN (76, 78) THEN 'neither 76 nor 78 fields'
        WHEN is_edit THEN coalesce(
            missing('wiki_db', wiki_id),
            mismatch('wiki_db', wiki_id, $wiki_id),
            bad_time('event_timestamp', edit_time, $first_day, $clock),
            CASE
                WHEN revision_id IS NULL THEN 'revision_id is missing or not a whole number'
                -- Some revisions of deleted pages have no page id. They are edits all the same, but get no views.
                WHEN page_id IS NULL AND page_id_text <> '' THEN 'page_id is not a whole number'
                WHEN user_central_id IS NULL AND central_id_text <> '' THEN 'event_user_central_id is not a whole number'
            END
        )
    END AS invalid,
    CASE
        WHEN is_temporary = 'true' THEN 'temporary account'
        WHEN is_permanent = 'false' OR coalesce(user_central_id, 0) = 0 THEN 'editor has no central id'
    END AS uncredited,
    CASE
        WHEN NOT is_edit THEN 'not an edit'
        WHEN NOT is_hidden AND NOT may_be_suppressed_page THEN uncredited
    END AS ignored,
    NOT is_hidden AND uncredited IS NULL AS is_credited,
    CASE WHEN ignored IS NULL AND is_credited THEN struct_pack(wiki_id, revision_id) END AS event_id,
    CAST(edit_time AS DATE) AS day,
    user_central_id, wiki_id, nullif(page_id, 0) AS page_id, revision_id,
    -- Prefer the values at the time of the edit, to match page change events.
    coalesce(
        try_cast(is_content_then AS BOOLEAN), nullif(namespace_then, '') = '0',
        try_cast(is_content_now AS BOOLEAN), namespace_now = '0'
    ) AS is_content_page,
    bot_by_then <> '' AS is_bot,
    NULL::VARCHAR AS domain,
    CASE WHEN is_hidden THEN 'hidden in snapshot' END AS visibility,
    may_be_suppressed_page,
    NULL::TIMESTAMP AS received_at,
    CASE WHEN is_hidden OR may_be_suppressed_page THEN snapshot_time END AS changed_at,
    CASE WHEN $names AND is_credited THEN name_now END AS user_name,
    -- The dump leaves out a title's namespace. Every wiki understands the English names of the standard ones.
    CASE WHEN $names AND NOT may_be_suppressed_page AND title_now <> '' THEN
        CASE
            WHEN namespace_now IN ('0', '') THEN ''
            ELSE coalesce(
                ($namespaces::VARCHAR[])[whole_number(namespace_now)], 'Namespace ' || namespace_now
            ) || ':'
        END || title_now
    END AS page_title,
    CASE WHEN $names THEN snapshot_time END AS named_at
FROM named
