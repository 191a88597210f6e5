-- The days on which some minute has impressions from both feeds.
SELECT format(
    'The beacon and the event feed both cover {} minute(s) from {}, which count twice: retract the files of one feed',
    count(*), strftime(min(minute), '%Y-%m-%d %H:%M')
)
FROM (
    SELECT day, date_trunc('minute', event_time) AS minute
    FROM banner_events
    WHERE shown
    GROUP BY 1, 2
    HAVING bool_or(feed = 'beacon') AND bool_or(feed = 'event')
)
GROUP BY day
ORDER BY day
