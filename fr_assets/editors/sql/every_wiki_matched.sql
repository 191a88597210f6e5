SELECT 'no pageview project is known for ' || wiki_id || ', so its edits get no views'
FROM wiki_projects
WHERE project IS NULL
ORDER BY wiki_id
