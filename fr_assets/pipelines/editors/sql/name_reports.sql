SELECT
    file, filename, day, wiki_id, page_id, revision_id, named_at,
    CASE WHEN user_name <> '' THEN user_central_id END AS user_central_id,
    nullif(left(replace(user_name, '_', ' '), 255), '') AS user_name,
    nullif(left(replace(page_title, '_', ' '), 300), '') AS page_title
FROM kept
WHERE user_name <> '' OR page_title <> ''
