-- As in MySQL, an e-mail and a campaign are the same whatever their case and trailing spaces.
WITH clicks AS (
    SELECT
        day, event_time, utm_source, utm_campaign, contact_id, link_id, country, language, filename, line_number,
        row_number() OVER (
            PARTITION BY day, lower(rtrim(utm_source)), lower(rtrim(utm_campaign)), contact_id, link_id
            ORDER BY event_time, filename, line_number
        ) AS nth
    FROM landing_events
    WHERE contact_id <> ''
)

SELECT * FROM clicks WHERE nth = 1
