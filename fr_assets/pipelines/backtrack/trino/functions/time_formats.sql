-- Times as text by a pattern, and back. `dialect` is the kind of pattern: 'mysql', 'joda' or 'teradata'.

FUNCTION date_format(t timestamp|timestamptz, pattern varchar) BUILT BY time_formats.date_format;
FUNCTION format_datetime(t timestamp|timestamptz, pattern varchar) BUILT BY time_formats.format_datetime;
FUNCTION to_char(t timestamp|timestamptz, pattern varchar) BUILT BY time_formats.to_char;
FUNCTION date_parse(text varchar, pattern varchar) BUILT BY time_formats.date_parse;
FUNCTION parse_datetime(text varchar, pattern varchar) BUILT BY time_formats.parse_datetime;
FUNCTION to_timestamp(text varchar, pattern varchar) BUILT BY time_formats.to_timestamp;
FUNCTION to_date(text varchar, pattern varchar) BUILT BY time_formats.to_date;
-- Directly within TRY, bad text gives NULL. After an error, DuckDB would compute the rows around it one by one.
FUNCTION "try date_parse"(text varchar, pattern varchar) BUILT BY time_formats.try_date_parse;
FUNCTION "try parse_datetime"(text varchar, pattern varchar) BUILT BY time_formats.try_parse_datetime;

-- The text of one of Joda's fields, whose letter is written n times. `minutes` is the zone's offset.
MACRO trino_time_number(letter, clock) AS CASE letter
    WHEN 'y' THEN year(clock) WHEN 'Y' THEN year(clock) WHEN 'x' THEN isoyear(clock) WHEN 'C' THEN year(clock) // 100
    WHEN 'M' THEN month(clock) WHEN 'w' THEN week(clock)
    WHEN 'D' THEN dayofyear(clock) WHEN 'd' THEN day(clock) WHEN 'e' THEN isodow(clock)
    WHEN 'H' THEN hour(clock) WHEN 'k' THEN (hour(clock) + 23) % 24 + 1
    WHEN 'K' THEN hour(clock) % 12 WHEN 'h' THEN (hour(clock) + 11) % 12 + 1
    WHEN 'm' THEN minute(clock) WHEN 's' THEN second(clock) END;
MACRO trino_time_field(letter, n, clock, minutes, zone_id) AS CASE
    WHEN letter = 'G' THEN if(year(clock) > 0, 'AD', 'BC')
    WHEN letter = 'a' THEN strftime(clock, '%p')
    WHEN letter = 'E' THEN if(n > 3, dayname(clock), dayname(clock)[:3])
    WHEN letter = 'M' AND n > 2 THEN if(n > 3, monthname(clock), monthname(clock)[:3])
    WHEN letter = 'S' THEN rpad(strftime(clock, '%g'), CAST(n AS INTEGER), '0')
    WHEN letter = 'Z' THEN CASE n WHEN 1 THEN replace(trino_offset_text(minutes), ':', '')
        WHEN 2 THEN trino_offset_text(minutes) ELSE zone_id END
    WHEN letter IN ('x', 'y', 'Y') AND n = 2 THEN printf('%02d', trino_time_number(letter, clock) % 100)
    ELSE printf('%0' || n || 'd', trino_time_number(letter, clock)) END;

-- What SQL does not do goes row by row: the names of zones, patterns from a column, and unusual text.
FUNCTION "zone name"(t timestamptz, letters bigint) RETURNS varchar CALLS time_parsing.zone_name;
FUNCTION "pattern pieces"(pattern varchar, dialect varchar, has_zone boolean)
    RETURNS array(row(letter varchar, n bigint, text varchar)) CALLS time_formats.pieces_as_rows;
FUNCTION "parse time"(text varchar, pattern varchar, dialect varchar, tried boolean)
    RETURNS row(clock timestamp(3), zone varchar) CALLS time_parsing.by_pattern;
FUNCTION "parse ISO time"(text varchar) RETURNS row(clock timestamp(3), zone varchar) CALLS time_parsing.iso_timestamp;
FUNCTION "parse ISO date"(text varchar) RETURNS date CALLS time_parsing.iso_date;
FUNCTION "parsed time"(parsed row) RETURNS timestamptz(3)
    AS list_transform([$parsed], lambda _parsed: trino_from_clock(_parsed['clock'], trino_zone(_parsed['zone'])))[1];

FUNCTION from_iso8601_date(text varchar) BUILT BY time_formats.from_iso8601_date;
FUNCTION from_iso8601_timestamp(text varchar) BUILT BY time_formats.from_iso8601_timestamp;
-- With both an offset and a zone in brackets, the offset gives the instant.
FUNCTION from_iso8601_timestamp_nanos(text varchar) RETURNS timestamptz(9) AS list_transform([regexp_extract($text,
        '(?i)^(\d{4}-\d\d-\d\d)T((?:[01]\d|2[0-3]):\d\d(?::\d\d(?:\.\d{0,9})?)?)(?:(Z|[+-]\d\d:\d\d)(?:\[(.+)\])?)?$',
        ['day', 'time', 'shift', 'region'])], lambda _iso: CASE
    WHEN _iso['day'] = '' THEN trino_fail('''' || $text || ''' is not a time in ISO 8601')
    ELSE trino_in_zone(
        trino_instant(trino_from_clock(CAST(_iso['day'] AS DATE) + CAST(rtrim(_iso['time'], '.') AS TIME),
            trino_zone(coalesce(nullif(upper(_iso['shift']), ''), 'UTC')))),
        trino_zone(coalesce(nullif(_iso['region'], ''), nullif(upper(_iso['shift']), ''), 'UTC'))) END)[1];

MACRO trino_duration_shape() AS '^\s*(\d+(?:\.\d+)?)\s*(ns|us|ms|s|m|h|d)\s*$';
FUNCTION parse_duration(text varchar) RETURNS interval_day AS CASE
    WHEN NOT regexp_matches($text, trino_duration_shape()) THEN trino_fail('''' || $text || ''' is not a duration')
    ELSE trino_milliseconds(round(CAST(regexp_extract($text, trino_duration_shape(), 1) AS DOUBLE)
        * CASE regexp_extract($text, trino_duration_shape(), 2) WHEN 'ns' THEN 1e-6 WHEN 'us' THEN 1e-3 WHEN 'ms' THEN 1
            WHEN 's' THEN 1e3 WHEN 'm' THEN 6e4 WHEN 'h' THEN 36e5 ELSE 864e5 END)) END;

MACRO trino_counted(n, unit) AS CASE WHEN n > 0 THEN n || ' ' || unit || if(n > 1, 's', '') END;
FUNCTION human_readable_seconds(seconds double) RETURNS varchar AS list_transform(
    [CAST(round(abs($seconds)) AS BIGINT)],
    lambda _n: CASE WHEN _n = 0 THEN '0 seconds' WHEN _n > 0 THEN concat_ws(', ',
        trino_counted(_n // 604800, 'week'), trino_counted(_n // 86400 % 7, 'day'),
        trino_counted(_n // 3600 % 24, 'hour'), trino_counted(_n // 60 % 60, 'minute'),
        trino_counted(_n % 60, 'second')) END)[1];
