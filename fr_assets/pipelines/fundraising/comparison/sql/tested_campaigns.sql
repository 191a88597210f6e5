-- Campaigns that showed banners: tests first, then the latest, then the largest.
WITH banners AS (
    SELECT
        campaign, banner, impressions > 0 AND banner <> '' AS shown,
        min(day) AS first_day, max(day) AS last_day, sum(impressions) AS impressions
    FROM banner_performance_daily
    -- Instalments go on for years.
    WHERE campaign <> '' AND impressions + clicks > 0
    GROUP BY campaign, banner, shown
)

-- The range includes days with only gifts, which continue after the last impression.
SELECT min(campaign) FILTER (shown) AS campaign, min(first_day) AS first_day, max(last_day) AS last_day
FROM banners
GROUP BY lower(campaign)
HAVING bool_or(shown)
ORDER BY
    count(DISTINCT lower(banner)) FILTER (shown) > 1 DESC,
    max(banners.last_day) FILTER (shown) DESC,
    sum(impressions) FILTER (shown) DESC,
    1
