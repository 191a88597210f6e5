-- Deduplicate rows by id, else by contribution_id. A later export may add the gift to what was only a click, so a row
-- with a gift wins, and then the file whose name sorts last.
WITH by_id AS (
    SELECT
        *,
        row_number() OVER (
            PARTITION BY day, id ORDER BY contribution_id IS NULL, filename DESC, line_number DESC
        ) AS id_copy
    FROM donation_rows
    WHERE id IS NOT NULL OR contribution_id IS NOT NULL
),

by_gift AS (
    SELECT
        *,
        row_number() OVER (
            PARTITION BY day, contribution_id ORDER BY id IS NULL, filename DESC, line_number DESC
        ) AS gift_copy
    FROM by_id
    WHERE id IS NULL OR id_copy = 1
),

identified AS (
    SELECT filename, line_number
    FROM by_gift
    WHERE contribution_id IS NULL OR gift_copy = 1
),

-- Clicks with no id at all are deduplicated by counting: of identical rows, keep as many as any single export has.
alike AS (
    SELECT
        donation_rows.*,
        identified.filename IS NOT NULL AS is_identified,
        concat_ws(
            chr(10), CAST(donation_rows.ts AS VARCHAR), lower(donation_rows.utm_source),
            lower(donation_rows.utm_campaign), lower(donation_rows.utm_medium), donation_rows.country
        ) AS looks,
        donation_rows.id IS NULL AND donation_rows.contribution_id IS NULL AS is_anonymous
    FROM donation_rows
    LEFT JOIN identified
        ON identified.filename = donation_rows.filename AND identified.line_number = donation_rows.line_number
),

counted AS (
    SELECT
        *,
        sum(CASE WHEN is_identified THEN 1 ELSE 0 END) OVER (PARTITION BY looks) AS identified_rows,
        row_number() OVER (PARTITION BY looks, filename ORDER BY is_anonymous, line_number) AS nth
    FROM alike
),

copies AS (
    SELECT *, row_number() OVER (PARTITION BY looks, nth ORDER BY is_anonymous DESC, filename DESC) AS nth_copy
    FROM counted
)

SELECT * FROM copies WHERE is_identified OR (is_anonymous AND nth > identified_rows AND nth_copy = 1)
