SELECT
    file, filename, line_number,
    day, user_central_id, wiki_id, page_id, revision_id, is_content_page, is_bot, domain
FROM kept
WHERE is_credited
