-- Without their stored cells, these shares would be taken for new ones. Several codes may have one id.
DELETE FROM spelled_shares
WHERE (timestamp, project, language, country) NOT IN (
    SELECT timestamp, project_ids.code, language_ids.code, country_ids.code
    FROM incoming_places
    JOIN project_ids ON project_ids.id = project_id
    JOIN language_ids ON language_ids.id = language_id
    JOIN country_ids ON country_ids.id = country_id
)
