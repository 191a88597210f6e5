SELECT country, sum(views) AS views, sum(views) / sum(sum(views)) OVER () AS share
FROM traffic_sites_daily
WHERE views > 0
GROUP BY country
ORDER BY views DESC, country
