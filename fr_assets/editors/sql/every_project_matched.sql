SELECT format('{:,} views of {} match no edited wiki', sum(view_count), project)
FROM pageviews
ANTI JOIN wiki_projects USING (project)
GROUP BY project
ORDER BY sum(view_count) DESC, project
