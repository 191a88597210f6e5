-- Each banner counts for its value of the attribute. Those that the files do not describe share a row.
WITH history AS (
    SELECT
        lower(banner) AS banner_key,
        sum(showings) AS showings,
        sum(closes) AS closes,
        sum(gifts) AS gifts_with_history,
        sum(gifts) FILTER (banners_seen > 1) AS later_gifts
    FROM banner_outcomes
    GROUP BY ALL
),

-- Other appeals, such as e-mails, have gifts and no impressions.
performance AS (
    SELECT
        lower(banner) AS banner_key,
        sum(impressions) AS impressions,
        sum(gifts) AS gifts,
        sum(amount) AS amount,
        sum(withheld_gifts) AS withheld_gifts
    FROM banner_performance_daily
    GROUP BY ALL
    HAVING sum(impressions) > 0
)

SELECT
    coalesce(value, '(none)') AS value,
    count(*) AS banners,
    round(coalesce(sum(impressions), 0))::BIGINT AS impressions,
    coalesce(sum(gifts), 0) AS gifts,
    1000 * sum(gifts) / sum(impressions) AS gifts_per_1000,
    -- A part of the money would rank the values wrongly.
    CASE WHEN coalesce(sum(withheld_gifts), 0) = 0 THEN 1000 * sum(amount) / sum(impressions) END AS amount_per_1000,
    coalesce(sum(withheld_gifts), 0) AS withheld_gifts,
    coalesce(sum(later_gifts), 0) / nullif(sum(gifts_with_history), 0) AS later_gift_share,
    coalesce(sum(showings), 0) AS showings,
    -- Without a sampled history, closes are unknown.
    CASE WHEN sum(showings) > 0 OR sum(closes) > 0 THEN sum(closes) END AS closes,
    sum(closes) / nullif(sum(showings), 0) AS close_rate
FROM history
FULL JOIN performance USING (banner_key)
LEFT JOIN banner_attributes USING (banner_key)
GROUP BY ALL
ORDER BY impressions DESC, value
