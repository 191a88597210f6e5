-- The days on which each campaign ran. Gifts, instalments and readers of an old e-mail trickle in for years after.
WITH days AS (
    SELECT
        min(campaign) AS campaign,
        day,
        sum(impressions) AS impressions,
        greatest(sum(landing_views), sum(clicks)) AS visits
    FROM banner_performance_daily
    WHERE campaign <> ''
    GROUP BY lower(campaign), day
),

marked AS (
    -- E-mails have only visits to go by.
    SELECT
        *,
        impressions > max(impressions) OVER same / 1000 OR visits > greatest(max(visits) OVER same / 100, 5) AS is_of_note
    FROM days
    WINDOW same AS (PARTITION BY lower(campaign))
),

ends AS (
    SELECT *, coalesce(max(day) FILTER (is_of_note) OVER same, min(day) OVER same) AS ran_until
    FROM marked
    WINDOW same AS (PARTITION BY lower(campaign))
)

SELECT
    min(campaign) AS campaign,
    min(day) AS first_day,
    -- The gifts of the week after still belong to it.
    max(day) FILTER (day <= ran_until + 7) AS last_day,
    max(day) AS last_row_day
FROM ends
GROUP BY lower(campaign)
ORDER BY lower(campaign)
