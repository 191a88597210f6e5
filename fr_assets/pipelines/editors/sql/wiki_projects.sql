SELECT wiki_id, regexp_replace(regexp_replace(domain, '^www[.]', ''), '[.]org$', '') AS project, first_edit_day
FROM wiki_domains
