SELECT wiki_id, page_id, first(page_title ORDER BY named_at DESC, dt DESC) AS page_title
FROM page_titles
WHERE page_id IN (SELECT unnest($pages::BIGINT[]))
GROUP BY wiki_id, page_id
