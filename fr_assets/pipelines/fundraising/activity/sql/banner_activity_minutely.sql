WITH beacons AS (
    SELECT DISTINCT date_trunc('minute', event_time) AS beacon_minute, campaign AS beacon_campaign
    FROM banner_events
    WHERE feed = 'beacon'
)

SELECT
    date_trunc('minute', event_time) AS dt,
    nullif(campaign, '') AS campaign,
    nullif(banner, '') AS banner,
    -- The family, from the wiki's database name.
    CASE
        WHEN project IN ('commonswiki', 'metawiki', 'wikidatawiki', 'mediawikiwiki', 'wikifunctionswiki', 'testwiki')
            THEN regexp_replace(project, 'wiki$', '')
        WHEN project = 'specieswiki' THEN 'wikispecies'
        WHEN project = 'sourceswiki' THEN 'wikisource'
        WHEN regexp_full_match(project, '([a-z]{2,3}(_[a-z_]+)?|simple)wiki') THEN 'wikipedia'
        WHEN ends_with(project, 'wiki') THEN 'wikimedia'
        ELSE regexp_replace(project, '^.+(wiktionary|wiki(books|news|quote|source|versity|voyage|media))$', '\1')
    END AS project,
    language AS uselang,
    bucket,
    NOT logged_in AS anonymous,
    nullif(status_code, '') AS status_code,
    nullif(first_campaign, '') AS first_campaign,
    nullif(first_status_code, '') AS first_campaign_status_code,
    first_campaign <> campaign AS is_campaign_fallback,
    country,
    NULL AS country_matches_geocode,
    nullif(region, '') AS region,
    nullif(device, '') AS device,
    client_rate AS sample_rate,
    count(*) AS request_count,
    -- DECIMAL, so that the sum is the same in any order.
    round(CAST(sum(CAST(file_weight / coalesce(client_rate, 1) AS DECIMAL(24, 10))) AS DOUBLE) * 1e6) / 1e6
        AS normalized_request_count
FROM banner_events
LEFT JOIN beacons ON beacon_minute = date_trunc('minute', event_time) AND beacon_campaign = campaign
-- As in `banner_activity`: where both feeds cover a campaign's minute, the beacon alone counts.
WHERE NOT debug AND (feed = 'beacon' OR beacon_minute IS NULL)
GROUP BY ALL
