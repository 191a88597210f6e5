-- Each campaign's slots in one feed, since both report the same page views: the one with its latest impression.
WITH chosen AS (
    SELECT
        lower(campaign) AS key,
        first(campaign ORDER BY slot DESC, feed) AS name,
        first(feed ORDER BY slot DESC, feed) AS feed
    FROM campaign_slots
    WHERE raw_impressions > 0 AND campaign <> ''
    GROUP BY key
)

SELECT
    name,
    chosen.feed,
    list(place ORDER BY place) AS places,
    list(raw_impressions ORDER BY place) AS logged,
    list(if(impressions > 0, raw_impressions / impressions, raw_requests / requests) ORDER BY place) AS shares,
    list(raw_requests * file_weight / requests ORDER BY place) AS client_shares
FROM (SELECT *, date_diff('minute', $start, slot) // 15 AS place FROM campaign_slots)
JOIN chosen USING (feed)
WHERE key = lower(campaign)
GROUP BY name, chosen.feed
ORDER BY name
