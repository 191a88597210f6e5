SELECT format(
    '{} gets {}, but may be {} (give it one row in wikis.tsv)',
    wiki_id, coalesce('the views of ' || domain, 'no views'), rival_domain
)
FROM wiki_domains
WHERE rival_domain IS NOT NULL
UNION ALL
SELECT format(
    '{} each get the views of {} (give each its own domain in wikis.tsv)',
    string_agg(wiki_id, ' and ' ORDER BY wiki_id), domain
)
FROM wiki_domains
WHERE domain IS NOT NULL
GROUP BY domain
HAVING count(*) > 1
ORDER BY 1
