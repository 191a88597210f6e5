-- Each banner against the control, within each hour and country in which both ran, as running totals by hour.
-- A name that ends in 0 is the control's, and one that ends in 1 the banner's. docs/banner-test.md has the formulas.
WITH without_countries AS (
    -- A site's own beacon may tell no country, though its gifts have one. All countries are then one.
    SELECT lower(campaign) AS campaign FROM banner_performance_hourly
    GROUP BY 1 HAVING sum(impressions) FILTER (country = 'XX') > sum(impressions) / 2
),

cells AS MATERIALIZED (
    SELECT
        lower(campaign) AS campaign, lower(banner) AS banner, hour,
        if(lower(campaign) IN (FROM without_countries), 'XX', country) AS country,
        -- Inherited counts came without their sample rate, so it is assumed.
        sum(coalesce(raw_impressions, impressions / $assumed_weight))::DOUBLE AS logged,
        sum(impressions) AS shown,
        sum(coalesce(squared_weights, impressions * $assumed_weight)) AS weights,
        sum(impression_minutes) AS minutes,
        sum(gifts)::DOUBLE AS gifts,
        coalesce(sum(amount), 0)::DOUBLE AS amount,
        coalesce(sum(squared_amounts), 0)::DOUBLE AS squares
    FROM banner_performance_hourly
    WHERE banner <> '' AND hour <= $covered_until AND day IN (SELECT unnest($covered_days::DATE[]))
    GROUP BY 1, 2, 3, 4
),

runs AS (
    SELECT campaign, banner, min(hour) AS first_hour, max(hour) AS last_hour FROM cells WHERE shown > 0 GROUP BY ALL
),

pairs AS (
    SELECT
        campaign, other.banner,
        greatest(other.first_hour, control.first_hour) AS first_hour,
        least(other.last_hour, control.last_hour) AS last_hour
    FROM runs AS other
    JOIN runs AS control USING (campaign)
    WHERE control.banner = lower($control) AND other.banner <> control.banner
),

sides AS (
    SELECT pairs.banner AS pair, cells.*, cells.banner = pairs.banner AS is_banner
    FROM cells
    JOIN pairs USING (campaign)
    WHERE cells.banner IN (pairs.banner, lower($control)) AND hour BETWEEN first_hour AND last_hour
),

side_by_side AS (
    SELECT
        campaign, pair AS banner, hour, country,
        sum(if(is_banner, 0, COLUMNS('^(logged|shown|weights|minutes|gifts|amount|squares)$'))) AS '\1_0',
        sum(if(is_banner, COLUMNS('^(logged|shown|weights|minutes|gifts|amount|squares)$'), 0)) AS '\1_1'
    FROM sides
    GROUP BY campaign, pair, hour, country
),

with_totals AS (
    SELECT
        *,
        [sum(logged_0) OVER in_hour, sum(logged_1) OVER in_hour] AS hour_logged,
        [sum(logged_0) OVER in_country, sum(logged_1) OVER in_country] AS country_logged,
        -- The banner's logged impressions for each of the control's, where both have some.
        sum(logged_1) FILTER (has_both) OVER pair / sum(logged_0) FILTER (has_both) OVER pair AS split,
        sum(logged_1) FILTER (has_both) OVER in_hour / sum(logged_0) FILTER (has_both) OVER in_hour AS hour_split,
        sum(minutes_1) OVER in_hour / nullif(sum(shown_1) OVER in_hour, 0)
            - sum(minutes_0) OVER in_hour / nullif(sum(shown_0) OVER in_hour, 0) AS minutes_apart
    FROM (SELECT *, logged_0 * logged_1 > 0 AS has_both FROM side_by_side)
    WINDOW
        pair AS (PARTITION BY campaign, banner),
        in_hour AS (PARTITION BY campaign, banner, hour),
        in_country AS (PARTITION BY campaign, banner, country)
),

shared AS (
    SELECT *
    FROM with_totals
    WHERE split IS NOT NULL AND list_sum(country_logged) > 0
        -- In a thin sample a banner may run and have no logged impression. Leaving all such cells out would favour the
        -- one with more traffic. So a banner is absent only where, at the usual split, it should have had several.
        AND NOT list_bool_or([
            (part.logged[1] = 0 AND part.logged[2] / part.split >= $expected_if_present)
                OR (part.logged[2] = 0 AND part.logged[1] * part.split >= $expected_if_present)
            FOR part IN [
                {logged: [logged_0, logged_1], split: hour_split},
                {logged: hour_logged, split: split},
                {logged: country_logged, split: split}
            ]
        ])
        -- A banner that starts or stops within an hour does not meet the same readers, nor has its gifts in that hour.
        -- 300 is the variance of a minute that is drawn evenly from an hour.
        AND NOT coalesce(
            abs(minutes_apart) > greatest($minutes_apart, 4 * sqrt(300 / hour_logged[1] + 300 / hour_logged[2])), false
        )
),

measured AS (
    SELECT
        *,
        if(measure = 'gifts', gifts_0, amount_0) AS total_0,
        if(measure = 'gifts', gifts_1, amount_1) AS total_1,
        if(measure = 'gifts', gifts_0, squares_0) AS variance_0,
        if(measure = 'gifts', gifts_1, squares_1) AS variance_1,
        -- A cell without impressions says nothing about the ratio, and its terms are NULL.
        nullif(shown_0 + shown_1, 0) AS shown,
        shown_0 / shown AS share_0,
        shown_1 / shown AS share_1,
        -- How uncertain each share is from sampling, at the sample rate of the other side if that has one.
        coalesce(weights_1 / nullif(shown_1, 0), weights_0 / shown) * share_0 / shown AS noise_0,
        coalesce(weights_0 / nullif(shown_0, 0), weights_1 / shown) * share_1 / shown AS noise_1
    FROM shared, (VALUES ('gifts'), ('amount')) AS measures (measure)
),

hours AS (
    SELECT
        campaign, banner, measure, hour,
        sum(COLUMNS('^(logged|shown|weights|gifts|total)_[01]$')),
        sum(total_1 * share_0) AS ahead,
        sum(total_0 * share_1) AS behind,
        sum((variance_0 + variance_1) * share_0 * share_1 + variance_0 * noise_1 + variance_1 * noise_0) AS giving,
        sum(variance_0 * share_1 * share_1) AS own_giving_0,
        sum(variance_1 * share_0 * share_0) AS own_giving_1,
        sum(total_0 * total_1 * (noise_0 + noise_1)) AS sampling,
        sum((gifts_0 + gifts_1) * least(share_0, share_1)) AS expected_gifts
    FROM measured
    GROUP BY campaign, banner, measure, hour
)

SELECT
    campaign, banner, measure, hour,
    sum(coalesce(COLUMNS(* EXCLUDE (campaign, banner, measure, hour)), 0))
        OVER (PARTITION BY campaign, banner, measure ORDER BY hour) AS '\0'
FROM hours
ORDER BY campaign, banner, measure, hour
