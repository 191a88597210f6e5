CREATE TEMP MACRO device_code(device) AS
    CASE device WHEN 'desktop' THEN '-' WHEN 'mobile' THEN 'M' WHEN 'tablet' THEN 'T' WHEN 'app' THEN 'W' ELSE 'P' END;

CREATE TEMP MACRO share(part, whole) AS printf('%.2f%%', 100 * part / whole);

CREATE TEMP MACRO rounded(number) AS CAST(round(number) AS BIGINT);

CREATE TEMP MACRO two_digits(hour) AS printf('%02d', hour);
