-- A day that has the dump uses the dump alone. Other days add up their hourly exports.
WITH views AS (
    SELECT day, project, page_id, view_count FROM pageviews WHERE from_dump
    UNION ALL
    SELECT day, project, page_id, CAST(sum(view_count) AS BIGINT) AS view_count
    FROM pageviews AS hourly
    WHERE NOT from_dump AND day NOT IN (SELECT DISTINCT day FROM pageviews WHERE from_dump)
    GROUP BY day, project, page_id
)

-- A day's views count for everyone who edited the page on or before that day.
SELECT views.day, edited.user_central_id, edited.wiki_id, edited.page_id, views.view_count
FROM views
JOIN wiki_projects ON wiki_projects.project = views.project
JOIN user_edited_pages AS edited ON edited.wiki_id = wiki_projects.wiki_id AND edited.page_id = views.page_id
WHERE edited.first_edit_day <= views.day AND views.view_count > 0
