-- Each file's share of each cell. Names that are equal under the collation, such as B_a and b_A, share a cell.
SELECT
    filename, timestamp,
    banner_keys.key AS banner_key, campaign_keys.key AS campaign_key,
    project_ids.id AS project_id, language_ids.id AS language_id, country_ids.id AS country_id,
    min(banner) AS banner,
    min(campaign) AS campaign,
    -- Rounded once, half up. The inner rounding keeps three times 100/24 from falling just short of 12.5.
    CAST(floor(round(fsum(weight), 6) + 0.5) AS BIGINT) AS count
FROM spelled_shares
JOIN text_keys AS banner_keys ON banner_keys.text = banner
JOIN text_keys AS campaign_keys ON campaign_keys.text = campaign
JOIN project_ids ON project_ids.code = project
JOIN language_ids ON language_ids.code = language
JOIN country_ids ON country_ids.code = country
GROUP BY ALL
