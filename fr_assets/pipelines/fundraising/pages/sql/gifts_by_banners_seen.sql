-- From the tenth banner on there are few gifts, so those share a row.
SELECT
    if(least(banners_seen, 10) < 10, least(banners_seen, 10)::VARCHAR, '10+') AS banners_seen,
    sum(gifts) AS gifts,
    sum(gifts) / nullif(sum(sum(gifts)) OVER (), 0) AS share_of_gifts,
    sum(amount) AS amount
FROM banner_outcomes
GROUP BY least(banners_seen, 10)
ORDER BY least(banner_outcomes.banners_seen, 10)
