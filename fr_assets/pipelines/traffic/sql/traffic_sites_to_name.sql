WITH pages AS (
    SELECT day, site, unlisted_host AS host, count(*) AS lines
    FROM requests
    WHERE is_view OR unlisted_host IS NOT NULL
    GROUP BY day, site, unlisted_host
),

days AS (
    SELECT day, sum(CASE WHEN host IS NULL THEN -lines ELSE lines END) > 0 AS is_mostly_unlisted,
        count(DISTINCT site) < $site_count AS has_idle_site
    FROM pages
    GROUP BY day
),

-- A listed site without a view, beside an unlisted one with some, is probably misspelled.
unlisted AS (
    SELECT pages.day, CASE WHEN host LIKE '%.%' THEN host END AS host, true AS is_logged, lines
    FROM pages
    JOIN days ON days.day = pages.day
    WHERE host IS NOT NULL AND (is_mostly_unlisted OR has_idle_site AND host LIKE '%.%' AND lines >= 10)
),

-- Most requests come from a site's own pages: for their images, and by their links.
unnamed AS (
    SELECT day, CASE WHEN referer_class = 'other' AND suffix <> '' THEN referer_site END AS host, false AS is_logged,
        count(*) AS lines
    FROM requests
    WHERE site = $unnamed_site
    GROUP BY 1, 2
),

ranked AS (
    SELECT *, row_number() OVER (PARTITION BY day ORDER BY is_logged, host IS NULL, lines DESC, host) AS place
    FROM (SELECT * FROM unlisted UNION ALL SELECT * FROM unnamed) AS found
)

SELECT day, host, is_logged FROM ranked WHERE place = 1
