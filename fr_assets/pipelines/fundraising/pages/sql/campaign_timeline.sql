-- By hour for up to a week, else by day. Times without rows count as zero, up to $until, so that a stop shows.
WITH hours AS MATERIALIZED (
    SELECT
        hour,
        sum(impressions) AS impressions,
        sum(landing_views) AS landing_views,
        sum(clicks) AS clicks,
        sum(gifts) AS gifts,
        sum(amount) AS amount
    FROM banner_performance_hourly
    GROUP BY hour
),

span AS (
    SELECT
        min(hour) AS first,
        greatest(max(hour), date_trunc('hour', $until::TIMESTAMP)) AS last,
        if(last - first < INTERVAL 7 DAY, 'hour', 'day') AS unit
    FROM hours
),

times AS (
    SELECT unnest(generate_series(date_trunc(unit, first), last, ('1 ' || unit)::INTERVAL)) AS time, unit
    FROM span
)

SELECT
    time,
    unit,
    max(hour) AS last_hour,
    round(coalesce(sum(impressions), 0))::BIGINT AS impressions,
    coalesce(sum(landing_views), 0) AS landing_views,
    coalesce(sum(clicks), 0) AS clicks,
    coalesce(sum(gifts), 0) AS gifts,
    coalesce(sum(amount), 0) AS amount
FROM times
LEFT JOIN (SELECT hours.*, date_trunc(unit, hour) AS time FROM hours, span) USING (time)
GROUP BY time, unit
ORDER BY time
