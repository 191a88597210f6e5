-- The clocks, the fields of dates and times, and Unix time. `extract(x FROM t)` is a call of x.

FUNCTION current_date() RETURNS date AS $NOW;
FUNCTION now|current_timestamp() RETURNS timestamptz(3) AS trino_in_utc($NOW);
FUNCTION localtimestamp() RETURNS timestamp(3) AS $NOW;
FUNCTION current_time() RETURNS timetz(3) AS trino_timetz($NOW, 0);
FUNCTION localtime() RETURNS time(3) AS $NOW;
FUNCTION current_timestamp(digits bigint constant) BUILT BY times.current_timestamp;
FUNCTION localtimestamp(digits bigint constant) BUILT BY times.local_timestamp;
FUNCTION current_time(digits bigint constant) BUILT BY times.current_time;
FUNCTION localtime(digits bigint constant) BUILT BY times.local_time;

FUNCTION year(t date|timestamp|interval_month) RETURNS bigint AS year($t);
FUNCTION year(t timestamptz) RETURNS bigint AS year(trino_clock($t));
FUNCTION quarter(t date|timestamp) RETURNS bigint AS quarter($t);
FUNCTION quarter(t timestamptz) RETURNS bigint AS quarter(trino_clock($t));
FUNCTION month(t date|timestamp|interval_month) RETURNS bigint AS month($t);
FUNCTION month(t timestamptz) RETURNS bigint AS month(trino_clock($t));
FUNCTION week|week_of_year(t date|timestamp) RETURNS bigint AS week($t);
FUNCTION week|week_of_year(t timestamptz) RETURNS bigint AS week(trino_clock($t));
FUNCTION year_of_week|yow(t date|timestamp) RETURNS bigint AS isoyear($t);
FUNCTION year_of_week|yow(t timestamptz) RETURNS bigint AS isoyear(trino_clock($t));
FUNCTION day|day_of_month(t date|timestamp) RETURNS bigint AS day($t);
FUNCTION day|day_of_month(t timestamptz) RETURNS bigint AS day(trino_clock($t));
FUNCTION day|day_of_month(span interval_day) RETURNS bigint AS epoch_ms($span) // 86400000;
FUNCTION day_of_week|dow(t date|timestamp) RETURNS bigint AS isodow($t);
FUNCTION day_of_week|dow(t timestamptz) RETURNS bigint AS isodow(trino_clock($t));
FUNCTION day_of_year|doy(t date|timestamp) RETURNS bigint AS dayofyear($t);
FUNCTION day_of_year|doy(t timestamptz) RETURNS bigint AS dayofyear(trino_clock($t));
FUNCTION hour(t timestamp|time|timetz) RETURNS bigint AS hour($t);
FUNCTION hour(t timestamptz) RETURNS bigint AS hour(trino_clock($t));
FUNCTION hour(span interval_day) RETURNS bigint AS epoch_ms($span) // 3600000 % 24;
FUNCTION minute(t timestamp|time|timetz) RETURNS bigint AS minute($t);
FUNCTION minute(t timestamptz) RETURNS bigint AS minute(trino_clock($t));
FUNCTION minute(span interval_day) RETURNS bigint AS epoch_ms($span) // 60000 % 60;
FUNCTION second(t timestamp|time|timetz|interval_day) RETURNS bigint AS second($t);
FUNCTION second(t timestamptz) RETURNS bigint AS second(trino_clock($t));
FUNCTION millisecond(t timestamp|time|timetz|interval_day) RETURNS bigint AS millisecond($t) % 1000;
FUNCTION millisecond(t timestamptz) RETURNS bigint AS millisecond(trino_instant($t)) % 1000;
FUNCTION last_day_of_month(t date|timestamp) RETURNS date AS last_day($t);
FUNCTION last_day_of_month(t timestamptz) RETURNS date AS last_day(trino_clock($t));

-- As Java rounds: halves go up, and NaN is 0. A zoned time in Trino has 52 bits for its milliseconds.
MACRO trino_unix_instant(seconds) AS list_transform([floor(seconds * 1000 + 0.5)], lambda _ms: CASE
    WHEN isnan(_ms) THEN TIMESTAMP '1970-01-01'
    WHEN abs(_ms) >= 2 ** 51 THEN trino_fail(_ms / 1000 || ' seconds is out of the range of times')
    ELSE make_timestamp_ms(CAST(_ms AS BIGINT)) END)[1];
FUNCTION from_unixtime(seconds double) RETURNS timestamptz(3) AS trino_in_zone(trino_unix_instant($seconds), 'UTC');
FUNCTION from_unixtime(seconds double, name varchar) RETURNS timestamptz(3)
    AS trino_in_zone(trino_unix_instant($seconds), trino_zone($name));
FUNCTION from_unixtime(seconds double, hours bigint, minutes bigint) RETURNS timestamptz(3)
    AS trino_in_zone(trino_unix_instant($seconds), trino_offset_zone(60 * $hours + $minutes));
FUNCTION from_unixtime_nanos(nanoseconds bigint|decimal) RETURNS timestamptz(9)
    AS list_transform([CAST($nanoseconds AS HUGEINT)],
        lambda _n: trino_in_utc(make_timestamp(CAST((_n - if(_n < 0, 999, 0)) // 1000 AS BIGINT))))[1];
FUNCTION to_unixtime(t timestamp) RETURNS double AS epoch_us($t) / 1e6;
FUNCTION to_unixtime(t timestamptz) RETURNS double AS epoch_us(trino_instant($t)) / 1e6;
FUNCTION to_milliseconds(span interval_day) RETURNS bigint AS epoch_ms($span);

-- For `date - date`, which is an interval in Trino and a number of days here.
FUNCTION day|day_of_month(days bigint) RETURNS bigint AS $days;
FUNCTION to_milliseconds(days bigint) RETURNS bigint AS $days * 86400000;
