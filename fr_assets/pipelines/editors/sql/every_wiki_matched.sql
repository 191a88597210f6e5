SELECT 'no pageview project is known for ' || wiki_id || ', so its edits get no views (add wikis.tsv to the inbox)'
FROM wiki_projects
WHERE project IS NULL
ORDER BY wiki_id
