WITH clicks AS (
    SELECT
        *,
        row_number() OVER (
            PARTITION BY lower(rtrim(utm_source)), lower(rtrim(utm_campaign)), contact_id, link_id
            ORDER BY event_time, filename, line_number
        ) AS nth_on_link,
        row_number() OVER (
            PARTITION BY lower(rtrim(utm_source)), contact_id ORDER BY event_time, filename, line_number
        ) = 1 AS first_in_email
    FROM email_link_clicks_daily
    -- Of all history, only the e-mails that were clicked in these days need sorting.
    WHERE lower(rtrim(utm_source)) IN (
        SELECT lower(rtrim(utm_source)) FROM email_link_clicks_daily WHERE day BETWEEN $first_day AND $last_day
    )
)

SELECT * FROM clicks WHERE nth_on_link = 1
