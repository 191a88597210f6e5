SELECT
    min(banner) AS banner,
    min(campaign) AS campaign,
    sum(gifts) AS gifts,
    sum(amount) AS amount,
    sum(refunded_gifts) AS refunded_gifts,
    sum(refunded_amount) AS refunded_amount,
    sum(instalments) AS instalments,
    sum(instalment_amount) AS instalment_amount,
    sum(withheld_gifts) AS withheld_gifts
FROM banner_performance_hourly
WHERE clicks > 0 OR instalments > 0
GROUP BY lower(campaign), lower(banner)
ORDER BY amount DESC, instalment_amount DESC, campaign, banner
