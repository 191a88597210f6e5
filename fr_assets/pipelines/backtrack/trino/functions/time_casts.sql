-- Literals and casts of dates, times and intervals.

FUNCTION "timestamp literal"|"timestamptz literal"(text varchar constant) BUILT BY times.timestamp_literal;
FUNCTION "time literal"|"timetz literal"(text varchar constant) BUILT BY times.time_literal;
FUNCTION "interval literal"(amount any, first varchar constant, last varchar constant) BUILT BY times.interval_literal;
FUNCTION "clock in zone"(clock timestamp, name varchar) RETURNS timestamptz LIKE clock AS list_transform(
    [trino_from_clock($clock, trino_zone($name))], lambda _t: CASE WHEN trino_clock(_t) = $clock THEN _t
    ELSE trino_fail('daylight saving skips ' || $clock || ' in ' || $name) END)[1];

-- Among dates and times: "as TYPE" keeps the digits after the second, and "rounded" then takes off those too many.
CAST(t date|timestamp|timestamptz) RETURNS timestamp|timestamptz BUILT BY times.cast;
CAST(t time|timetz|timestamp|timestamptz) RETURNS time|timetz BUILT BY times.cast;
CAST(t time|timetz) RETURNS timestamp|timestamptz BUILT BY times.cast;
CAST(t timestamp) RETURNS date AS $t;
CAST(t timestamptz) RETURNS date AS trino_clock($t);
FUNCTION date(t any) BUILT BY times.as_date;

FUNCTION "as timestamp"(t date|timestamp) RETURNS timestamp LIKE t AS $t;
FUNCTION "as timestamp"(t timestamptz) RETURNS timestamp LIKE t AS trino_clock($t);
FUNCTION "as timestamp"(t time|timetz) RETURNS timestamp LIKE t AS CAST($NOW AS DATE) + CAST($t AS TIME);
FUNCTION "as timestamptz"(t date|timestamp) RETURNS timestamptz LIKE t AS trino_in_utc(CAST($t AS TIMESTAMP));
FUNCTION "as timestamptz"(t time) RETURNS timestamptz LIKE t AS trino_in_utc(CAST($NOW AS DATE) + $t);
FUNCTION "as timestamptz"(t timetz) RETURNS timestamptz LIKE t
    AS trino_from_clock(CAST($NOW AS DATE) + CAST($t AS TIME), trino_offset_zone(trino_time_offset($t)));
FUNCTION "as time"(t timetz|timestamp) RETURNS time LIKE t AS $t;
FUNCTION "as time"(t timestamptz) RETURNS time LIKE t AS trino_clock($t);
FUNCTION "as timetz"(t time|timestamp) RETURNS timetz LIKE t AS trino_timetz($t, 0);
FUNCTION "as timetz"(t timestamptz) RETURNS timetz LIKE t AS trino_timetz(trino_clock($t), trino_utc_offset($t));

-- Halves go to the later time.
MACRO trino_tick(digits) AS CAST(10 ** greatest(6 - digits, 0) AS BIGINT);
MACRO trino_round_time(t, digits)
    AS time_bucket(to_microseconds(trino_tick(digits)), t + to_microseconds(trino_tick(digits) // 2));
FUNCTION "rounded time"(t timestamp, digits bigint) RETURNS t AS trino_round_time($t, $digits);
FUNCTION "rounded time"(t timestamptz, digits bigint) RETURNS t
    AS trino_in_zone(trino_round_time(trino_instant($t), $digits), trino_zone_of($t));
FUNCTION "rounded time"(t time, digits bigint) RETURNS t AS trino_round_time(trino_on_first_day($t), $digits);
FUNCTION "rounded time"(t timetz, digits bigint) RETURNS t
    AS trino_timetz(trino_round_time(trino_on_first_day($t), $digits), trino_time_offset($t));

-- From text. DuckDB takes many more spellings than Trino, so it gets only text that has Trino's shape.
MACRO trino_not_a(kind, text)
    AS CASE WHEN text IS NOT NULL THEN trino_fail('''' || text || ''' cannot be cast to ' || kind) END;
-- Not `coalesce`, from which DuckDB may drop a failure because it can only give NULL.
MACRO trino_read_as(kind, text, result)
    AS list_transform([result], lambda _result: if(_result IS NULL, trino_not_a(kind, text), _result))[1];
MACRO trino_time_shape() AS '([01]?\d|2[0-3]):[0-5]?\d(:[0-5]?\d(\.\d+)?)?';
MACRO trino_is_plain_timestamp(text) AS regexp_full_match(text, '\d{4}-\d\d?-\d\d?( ' || trino_time_shape() || ')?');
MACRO trino_timestamp_parts(text) AS regexp_extract(text,
    '^\s*(?:\+|(-))?(\d{4,6}-\d\d?-\d\d?)(?: (' || trino_time_shape() || ')?\s*([A-Z+-]\S*)?)?\s*$',
    ['sign', 'day', 'time', 'hour', 'seconds', 'fraction', 'zone']);
MACRO trino_zone_in(parts) AS trino_zone(if(parts['zone'] = '', 'UTC', parts['zone']));
-- DuckDB drops the digits after the sixth.
MACRO trino_round_text(t, text, digits) AS trino_round_time(t, digits)
    + to_microseconds(CAST(digits = 6 AND regexp_matches(text, '\.\d{6}[5-9]') AS INTEGER));
-- These two give NULL for text of another shape.
MACRO trino_date_in(text) AS CASE WHEN regexp_full_match(text, '\d{4}-\d\d?-\d\d?') THEN TRY_CAST(text AS DATE)
    WHEN regexp_full_match(text, '\s*[+-]?\d{1,7}-\d\d?-\d\d?\s*')
    THEN TRY_CAST(regexp_replace(text, '^\s*\+?(-?)', '\1000') AS DATE) END;
MACRO trino_clock_in(text, digits) AS trino_round_text(CASE
    WHEN trino_is_plain_timestamp(text) THEN TRY_CAST(text AS TIMESTAMP)
    ELSE list_transform([trino_timestamp_parts(text)], lambda _parts: CASE
        WHEN _parts['day'] <> '' AND trino_zone_in(_parts) IS NOT NULL
        THEN TRY_CAST(rtrim(_parts['sign'] || _parts['day'] || ' ' || _parts['time']) AS TIMESTAMP)
    END)[1] END, text, digits);
MACRO trino_time_in(text, digits) AS trino_round_text(trino_on_first_day(text), text, digits);

CAST(text varchar) RETURNS date AS trino_read_as('date', $text, trino_date_in($text));
TRY_CAST(text varchar) RETURNS date AS trino_date_in($text);
CAST(text varchar) RETURNS timestamp AS trino_read_as('timestamp', $text, trino_clock_in($text, $PRECISION));
TRY_CAST(text varchar) RETURNS timestamp AS trino_clock_in($text, $PRECISION);
CAST(text varchar) RETURNS timestamptz AS trino_from_clock(
    trino_read_as('timestamp with time zone', $text, trino_clock_in($text, $PRECISION)),
    if(trino_is_plain_timestamp($text), 'UTC', trino_zone_in(trino_timestamp_parts($text))));
CAST(text varchar) RETURNS time AS CASE WHEN regexp_full_match($text, trino_time_shape())
    THEN trino_time_in($text, $PRECISION) ELSE trino_not_a('time', $text) END;
CAST(text varchar) RETURNS timetz AS CASE WHEN regexp_full_match($text, trino_time_shape() || '\s*([+-]\d\d:\d\d)?')
    THEN trino_timetz(trino_time_in(regexp_extract($text, trino_time_shape()), $PRECISION),
        trino_utc_offset(trino_in_zone($NOW, trino_zone(coalesce(nullif(regexp_extract($text, '[+-].*'), ''), 'UTC')))))
    ELSE trino_not_a('time with time zone', $text) END;

-- To text. `plus` stands before a year of more than four digits.
MACRO trino_date_text(d, plus) AS CASE WHEN d BETWEEN DATE '0001-01-01' AND DATE '9999-12-31' THEN CAST(d AS VARCHAR)
    ELSE list_transform([d], lambda _day: printf('%s%04d-%02d-%02d',
        CASE WHEN year(_day) < 0 THEN '-' WHEN year(_day) > 0 THEN plus ELSE '' END,
        abs(year(_day)), month(_day), day(_day)))[1] END;
MACRO trino_time_text(t, digits) AS strftime(t, CASE digits WHEN 0 THEN '%H:%M:%S' WHEN 3 THEN '%H:%M:%S.%g'
    ELSE '%H:%M:%S.%f000000' END)[:9 + digits];
MACRO trino_timestamp_text(t, separator, digits) AS list_transform([t],
    lambda _shown: trino_date_text(CAST(_shown AS DATE), '+') || separator || trino_time_text(_shown, digits))[1];

CAST(d date) RETURNS varchar AS trino_date_text($d, '');
CAST(t time|timetz|timestamp|timestamptz) RETURNS varchar BUILT BY times.as_text;
FUNCTION "time as text"(t timestamp, digits bigint) RETURNS varchar AS trino_timestamp_text($t, ' ', $digits);
FUNCTION "time as text"(t timestamptz, digits bigint) RETURNS varchar
    AS trino_timestamp_text(trino_clock($t), ' ', $digits) || ' ' || trino_zone_of($t);
FUNCTION "time as text"(t time, digits bigint) RETURNS varchar AS trino_time_text(trino_on_first_day($t), $digits);
FUNCTION "time as text"(t timetz, digits bigint) RETURNS varchar
    AS trino_time_text(trino_on_first_day($t), $digits) || trino_offset_text(trino_time_offset($t));
CAST(span interval_day) RETURNS varchar AS if(epoch_ms($span) < 0, '-', '') || abs(epoch_ms($span)) // 86400000
    || strftime(make_timestamp_ms(abs(epoch_ms($span))), ' %H:%M:%S.%g');
CAST(span interval_month) RETURNS varchar
    AS if(trino_months($span) < 0, '-', '') || abs(year($span)) || '-' || abs(month($span));

FUNCTION to_iso8601(d date) RETURNS varchar AS trino_date_text($d, '');
FUNCTION to_iso8601(t timestamp|timestamptz) BUILT BY times.as_iso_text;
FUNCTION "time as ISO text"(t timestamp, digits bigint) RETURNS varchar AS trino_timestamp_text($t, 'T', $digits);
FUNCTION "time as ISO text"(t timestamptz, digits bigint) RETURNS varchar
    AS trino_timestamp_text(trino_clock($t), 'T', $digits)
    || list_transform([trino_utc_offset($t)], lambda _minutes: if(_minutes = 0, 'Z', trino_offset_text(_minutes)))[1];
