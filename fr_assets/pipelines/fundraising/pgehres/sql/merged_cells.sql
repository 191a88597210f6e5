-- Every cell of the minutes that the batch touches, as it should be afterwards.
WITH in_lake AS (
    SELECT
        timestamp, banner_key, campaign_key, project_id, language_id, country_id,
        -- Use the smallest spelling across all files, so that the result does not depend on load order.
        min(banner) AS banner,
        min(campaign) AS campaign,
        sum(count) FILTER (filename IN (SELECT filename FROM batch_files)) AS incoming
    FROM keyed_shares
    GROUP BY ALL
),

stored AS (
    -- Any count beyond the shares of fr-assets' files is a predecessor's, and is kept.
    SELECT stored_cells.*, banner_keys.key AS banner_key, campaign_keys.key AS campaign_key,
        greatest(coalesce(count, 0) - ours, 0) AS inherited
    FROM stored_cells
    JOIN text_keys AS banner_keys ON banner_keys.text = banner
    JOIN text_keys AS campaign_keys ON campaign_keys.text = campaign
),

merged AS (
    SELECT
        stored.id AS stored_id, stored.count AS stored_count,
        stored.banner AS stored_banner, stored.campaign AS stored_campaign,
        timestamp, banner_key, campaign_key, project_id, language_id, country_id,
        CASE WHEN inherited > 0 THEN stored.banner ELSE coalesce(in_lake.banner, stored.banner) END AS banner,
        CASE WHEN inherited > 0 THEN stored.campaign ELSE coalesce(in_lake.campaign, stored.campaign) END AS campaign,
        CAST(coalesce(inherited + staying, 0) + coalesce(incoming, 0) AS BIGINT) AS count
    FROM in_lake
    FULL JOIN stored USING (timestamp, banner_key, campaign_key, project_id, language_id, country_id)
    WHERE in_lake.banner IS NOT NULL OR ours > 0
)

SELECT
    coalesce(stored_id, $last_id + row_number() OVER (
        ORDER BY stored_id IS NOT NULL, timestamp, banner_key, campaign_key, project_id, language_id, country_id
    )) AS id,
    stored_id IS NOT NULL AS was_stored,
    (banner, campaign, count) IS DISTINCT FROM (stored_banner, stored_campaign, stored_count) AS changed,
    * EXCLUDE (stored_id, stored_count, stored_banner, stored_campaign)
FROM merged
