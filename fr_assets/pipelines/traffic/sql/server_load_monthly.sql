WITH hours AS (
    SELECT CAST(date_trunc('month', day) AS DATE) AS month, * FROM message_loss_hourly
),

roles AS (
    SELECT month, server, role,
        row_number() OVER (PARTITION BY month, server ORDER BY sum(sampled_count) DESC, role) AS place
    FROM hours
    GROUP BY month, server, role
)

SELECT hours.month, hours.server, roles.role,
    -- Older server names have the site as their second part. In newer names, the first of four digits identifies it.
    CASE
        WHEN regexp_matches(hours.server, '^[^.]+[.][a-z]+[.](wmnet|wikimedia[.]org)$')
            THEN regexp_extract(hours.server, '[.]([a-z]+)', 1)
        WHEN regexp_matches(hours.server, '^[a-z]+1[0-9]{3}([.]|$)') THEN 'eqiad'
        WHEN regexp_matches(hours.server, '^[a-z]+2[0-9]{3}([.]|$)') THEN 'codfw'
        WHEN regexp_matches(hours.server, '^([a-z]+3[0-9]{3}|(ams|kn)sq[0-9]+)([.]|$)') THEN 'esams'
        WHEN regexp_matches(hours.server, '^[a-z]+4[0-9]{3}([.]|$)') THEN 'ulsfo'
        WHEN regexp_matches(hours.server, '^(sq|ssl)[0-9]{1,3}([.]|$)') THEN 'pmtpa'
        ELSE 'other'
    END AS site,
    count(DISTINCT day(hours.day) * 24 + hours.hour) AS active_hours,
    sum(gap_count) AS gap_count, sum(gap_sum) AS gap_sum,
    1 - CAST(sum(gap_count * sample_rate) AS DOUBLE) / nullif(sum(gap_sum), 0) AS loss,
    sum(sampled_count) AS sampled_count, sum(scaled_count) AS scaled_count, sum(corrected_count) AS corrected_count
FROM hours
JOIN roles ON roles.month = hours.month AND roles.server = hours.server AND roles.place = 1
GROUP BY hours.month, hours.server, roles.role
