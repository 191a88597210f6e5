-- Each entry belongs to the last banner shown at or before it.
WITH numbered AS (
    SELECT
        day, log_id, campaign, banner, status_code, reason, sample_rate,
        sum(CASE WHEN status_code = '6' THEN 1 ELSE 0 END) OVER (
            PARTITION BY day, log_id ORDER BY position ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
        ) AS banners_seen
    FROM banner_history
),

-- A click on Close is not logged. It is inferred from later page views, whose banners are hidden with that reason.
showings AS (
    SELECT
        day, log_id, banners_seen,
        max(CASE WHEN status_code = '6' THEN campaign END) AS campaign,
        max(CASE WHEN status_code = '6' THEN banner END) AS banner,
        max(CASE WHEN reason = 'close' THEN 1 ELSE 0 END) AS closed,
        -- Unsampled logs were sent for a click on Donate, and are not representative of readers.
        max(CASE WHEN sample_rate IS NOT NULL THEN 1 ELSE 0 END) AS sampled
    FROM numbered
    WHERE banners_seen > 0
    GROUP BY day, log_id, banners_seen
),

last_showings AS (
    SELECT day, log_id, max(banners_seen) AS banners_seen FROM showings GROUP BY day, log_id
),

gifts AS (
    SELECT logs.day, logs.log_id, logs.banners_seen, count(*) AS gifts, sum(donations.total_amount) AS amount
    FROM last_showings AS logs
    JOIN donations ON donations.banner_history_log_id = logs.log_id
    WHERE donations.contribution_id IS NOT NULL
        AND date_diff('day', logs.day, donations.day) BETWEEN -1 AND $page_view_days
    GROUP BY logs.day, logs.log_id, logs.banners_seen
)

SELECT
    showings.day, min(campaign) AS campaign, min(banner) AS banner, showings.banners_seen,
    sum(sampled) AS showings,
    sum(sampled * closed) AS closes,
    coalesce(sum(gifts.gifts), 0) AS gifts,
    coalesce(sum(gifts.amount), 0) AS amount
FROM showings
LEFT JOIN gifts
    ON gifts.day = showings.day AND gifts.log_id = showings.log_id AND gifts.banners_seen = showings.banners_seen
WHERE sampled = 1 OR gifts.gifts IS NOT NULL
GROUP BY showings.day, lower(rtrim(campaign)), lower(rtrim(banner)), showings.banners_seen
