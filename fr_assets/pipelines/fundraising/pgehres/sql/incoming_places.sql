-- The minutes, wikis, languages and countries in which the files of the batch have impressions.
SELECT DISTINCT timestamp, project_ids.id AS project_id, language_ids.id AS language_id, country_ids.id AS country_id
FROM spelled_shares
SEMI JOIN batch_files USING (filename)
JOIN project_ids ON project_ids.code = project
JOIN language_ids ON language_ids.code = language
JOIN country_ids ON country_ids.code = country
