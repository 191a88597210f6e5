-- Campaigns that showed banners: tests first, then the latest, then the largest.
WITH shown AS (
    SELECT campaign, banner, max(day) AS last_day, sum(impressions) AS impressions
    FROM banner_performance_daily
    WHERE impressions > 0 AND campaign <> '' AND banner <> ''
    GROUP BY campaign, banner
)

SELECT min(campaign) AS campaign
FROM shown
GROUP BY lower(campaign)
ORDER BY count(DISTINCT lower(banner)) > 1 DESC, max(last_day) DESC, sum(impressions) DESC, 1
