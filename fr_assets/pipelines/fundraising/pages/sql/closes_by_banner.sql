SELECT
    min(banner) AS banner,
    sum(showings) AS showings,
    sum(closes) AS closes,
    sum(closes) / sum(showings) AS close_rate
FROM banner_outcomes
GROUP BY lower(banner)
HAVING sum(showings) > 0
ORDER BY close_rate DESC, 1
