-- A day's views count for everyone who edited the page on or before that day.
SELECT pageviews.day, edited.user_central_id, edited.wiki_id, edited.page_id, pageviews.view_count
FROM pageviews
JOIN wiki_projects ON wiki_projects.project = pageviews.project
JOIN user_edited_pages AS edited ON edited.wiki_id = wiki_projects.wiki_id AND edited.page_id = pageviews.page_id
WHERE edited.first_edit_day <= pageviews.day
