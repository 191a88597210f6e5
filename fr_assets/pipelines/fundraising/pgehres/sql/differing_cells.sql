-- How many of a day's cells differ from the lake, and the impressions on each side.
WITH cells AS (
    SELECT
        id, count, banner, campaign,
        (timestamp::TIMESTAMP, banner_keys.key, campaign_keys.key, project_id, language_id, country_id) AS cell
    FROM stored_cells
    JOIN text_keys AS banner_keys ON banner_keys.text = banner
    JOIN text_keys AS campaign_keys ON campaign_keys.text = campaign
),

stored AS (
    SELECT cell, file_id, stored_shares.count FROM stored_shares JOIN cells ON cells.id = banner_imp_cell_id
),

wanted AS (
    SELECT
        (timestamp, banner_key, campaign_key, project_id, language_id, country_id) AS cell,
        file_id, count, banner, campaign
    FROM keyed_shares
    JOIN current_files USING (filename)
),

wanted_cells AS (
    SELECT cell, sum(count) AS count, min(banner) AS banner, min(campaign) AS campaign FROM wanted GROUP BY cell
),

wrong AS (
    SELECT cell FROM stored FULL JOIN wanted USING (cell, file_id) WHERE stored.count IS DISTINCT FROM wanted.count
    UNION
    SELECT cell FROM cells FULL JOIN wanted_cells USING (cell)
    -- A predecessor's cell has its own spelling, and a count besides ours.
    WHERE CASE
        WHEN $adopted THEN coalesce(cells.count, 0) < coalesce(wanted_cells.count, 0)
        ELSE (cells.count, cells.banner, cells.campaign)
            IS DISTINCT FROM (wanted_cells.count, wanted_cells.banner, wanted_cells.campaign)
    END
)

SELECT
    (SELECT count(*) FROM wrong),
    (SELECT coalesce(sum(count), 0) FROM cells),
    (SELECT coalesce(sum(count), 0) FROM wanted)
