-- The rules for a row of the list of wikis.
WITH typed AS (
    SELECT origin, not_a_row, lower(database_code) AS wiki_id, lower(domain_name) AS domain FROM lines
)

SELECT
    origin,
    CASE WHEN not_a_row IS NULL THEN coalesce(
        missing('database_code', wiki_id),
        mismatch('database_code', wiki_id, $wiki_id),
        missing('domain_name', domain),
        mismatch('domain_name', domain, '([a-z0-9_-]{1,63}[.]){1,4}[a-z]{2,63}')
    ) END AS invalid,
    not_a_row AS ignored,
    wiki_id AS event_id,
    wiki_id, domain
FROM typed
