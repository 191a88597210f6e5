-- A view that fell back to another campaign has a row for each campaign, but must count once in the overall total.
SELECT
    coalesce(nullif(reason, ''), status) AS cause,
    round(sum(requests))::BIGINT AS page_views,
    sum(requests) / sum(sum(requests)) OVER () AS share
FROM banner_status_daily
WHERE NOT shown AND ($campaign IS NOT NULL OR NOT fell_back)
GROUP BY cause
ORDER BY page_views DESC, cause
