-- The file whose name sorts last wins, and then its last line. Names are sorted without their ending, so that
-- banners-2.csv comes after banners.csv.
WITH ranked AS (
    SELECT
        lower(banner) AS banner_key, attribute, value,
        row_number() OVER (
            PARTITION BY lower(banner), attribute
            ORDER BY lower(substr(filename, 1, length(filename) - 4)) DESC, filename DESC, line_number DESC, value
        ) AS place
    FROM banner_attribute_rows
)

-- Blue and blue are one value, with one spelling.
SELECT banner_key, attribute, min(value) OVER (PARTITION BY attribute, lower(value)) AS value
FROM ranked
WHERE place = 1
