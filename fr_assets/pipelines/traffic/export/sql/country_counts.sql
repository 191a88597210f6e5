-- As in the old files, views are in thousands (the lines of a 1:1000 log), and saves are plain counts.
CREATE TEMP VIEW daily_counts AS
SELECT *, split_part(wiki, ':', 1) AS project_code, CASE WHEN is_bot THEN 'B' ELSE 'U' END AS who,
    scaled_count / CASE WHEN kind = 'view' THEN 1000 ELSE 1 END AS amount
FROM traffic_countries_daily
WHERE wiki <> 'other';

CREATE TEMP VIEW monthly_counts AS
SELECT *, split_part(wiki, ':', 1) AS project_code, CASE WHEN is_bot THEN 'B' ELSE 'U' END AS who,
    full_month_count / CASE WHEN kind = 'view' THEN 1000 ELSE 1 END AS amount
FROM traffic_countries_monthly
WHERE wiki <> 'other';
