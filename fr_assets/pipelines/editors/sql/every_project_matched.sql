SELECT format('{:,} views of {} match no edited wiki', sum(view_count), project)
FROM pageviews
ANTI JOIN wiki_projects USING (project)
WHERE from_dump OR day NOT IN (SELECT DISTINCT day FROM pageviews WHERE from_dump)
GROUP BY project
ORDER BY sum(view_count) DESC, project
