WITH banners AS (
    SELECT
        day, project,
        sum(CASE WHEN shown THEN requests ELSE 0 END) AS impressions,
        sum(requests) AS requests
    FROM banner_activity_daily
    GROUP BY day, project
),

by_origin AS (
    SELECT
        day, from_dump,
        split_part(project, '.', 1) AS site,
        split_part(project, '.', 2) AS family,
        sum(view_count) AS views,
        -- The dump and the request logs report the same views, and the dump is complete.
        max(CASE WHEN from_dump THEN 1 ELSE 0 END) OVER (PARTITION BY day) = 1 AS day_has_dump
    FROM pageviews
    GROUP BY day, from_dump, project
),

-- Map project names to database names: en.wikipedia is enwiki, but nl.wikimedia, a chapter, is not nlwiki.
views AS (
    SELECT
        day, views,
        CASE
            WHEN site = 'be-tarask' AND family = 'wikipedia' THEN 'be_x_oldwiki'
            WHEN site = 'wikisource' THEN 'sourceswiki'
            WHEN family IN ('wikipedia', '') OR site IN ('commons', 'meta', 'species', 'incubator', 'outreach')
                THEN replace(site, '-', '_') || 'wiki'
            ELSE replace(site, '-', '_') || family
        END AS project
    FROM by_origin
    WHERE from_dump = day_has_dump
)

SELECT
    banners.day, banners.project, impressions, requests,
    sum(views) AS pageviews,
    CAST(impressions AS DOUBLE) / sum(views) AS reach
FROM banners
JOIN views ON views.day = banners.day AND views.project = banners.project
GROUP BY banners.day, banners.project, impressions, requests
HAVING sum(views) > 0
