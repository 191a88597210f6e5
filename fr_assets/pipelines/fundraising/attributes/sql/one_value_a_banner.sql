SELECT format(
    '{} gives {} more than one {}, on lines {} and {}: the last counts, so remove the others',
    filename, min(banner), attribute, min(line_number), max(line_number)
)
FROM banner_attribute_rows
GROUP BY filename, lower(banner), attribute
HAVING count(DISTINCT lower(value)) > 1
ORDER BY 1
