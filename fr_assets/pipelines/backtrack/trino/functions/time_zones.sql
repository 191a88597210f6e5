-- Time zones. A zone is 'UTC', an offset such as '+08:00', or a region's name. The session's zone is UTC.
-- An instant is a time in UTC, and a clock is the time in a zone.
-- `list_transform([x], lambda …)[1]` computes x once, where a macro would repeat it.

MACRO trino_offset_text(minutes)
    AS printf('%s%02d:%02d', if(minutes < 0, '-', '+'), abs(minutes) // 60, abs(minutes) % 60);
MACRO trino_offset_minutes(text)
    AS if(text[1] = '-', -1, 1) * (60 * CAST(text[2:3] AS INTEGER) + CAST(text[5:6] AS INTEGER));
MACRO trino_offset_zone(minutes) AS list_transform([minutes], lambda _shift: CASE WHEN _shift = 0 THEN 'UTC'
    WHEN abs(_shift) > 840 THEN trino_fail('a zone''s offset must be between -14:00 and +14:00')
    ELSE trino_offset_text(_shift) END)[1];

-- The zone that Trino takes a name for. DuckDB also knows abbreviations such as PST, and ignores the case of letters.
MACRO trino_zone(name) AS list_transform([name], lambda _name: CASE
    WHEN _name IN ('UTC', 'Z') THEN 'UTC'
    WHEN regexp_full_match(_name, '[+-](0[1-9]|1[0-3]):[0-5]\d') THEN _name
    WHEN regexp_full_match(_name, '(Africa|America|Asia|Europe|Pacific)(/[A-Z][a-z]+([_-]\w+)*)+'
        || '|(Antarctica|Arctic|Atlantic|Australia|Brazil|Canada|Chile|Indian|Mexico|US)/[A-Z]\w+'
        || '|[CEMW]ET|CST6CDT|EST5EDT|MST7MDT|PST8PDT|GB|GB-Eire|NZ|NZ-CHAT|PRC|ROK|W-SU|Cuba|Egypt|Eire|Hongkong'
        || '|Iceland|Iran|Israel|Jamaica|Japan|Kwajalein|Libya|Navajo|Poland|Portugal|Singapore|Turkey')
        AND TRY_CAST('2000-01-01 00:00:00 ' || _name AS TIMESTAMPTZ) IS NOT NULL THEN _name
    WHEN regexp_full_match(_name, 'UT|(Etc/)?(UTC|UCT|GMT0?|Greenwich|Universal|Zulu)') THEN 'UTC'
    WHEN regexp_full_match(_name, '(UTC?|GMT)?[+-](\d|\d\d(:?[0-5]\d)?)') THEN trino_offset_zone(if('-' IN _name, -1, 1)
        * (60 * CAST(regexp_extract(_name, '\d\d?') AS INTEGER)
            + CAST('0' || regexp_extract(_name, '\d\d:?(\d\d)', 1) AS INTEGER)))
    -- These names have the opposite sign.
    WHEN regexp_full_match(_name, 'Etc/GMT(\+(\d|1[0-2])|-(\d|1[0-4]))')
        THEN trino_offset_zone(-60 * CAST(_name[8:] AS INTEGER))
    WHEN _name IS NOT NULL THEN trino_fail('''' || _name || ''' is not a time zone') END)[1];

MACRO trino_in_utc(instant) AS CASE WHEN instant IS NOT NULL THEN {'utc': instant, 'zone': 'UTC'} END;
MACRO trino_in_zone(instant, name) AS list_transform([{'utc': instant, 'zone': name}],
    lambda _zoned: CASE WHEN _zoned['utc'] IS NOT NULL AND _zoned['zone'] IS NOT NULL THEN _zoned END)[1];
MACRO trino_instant(zoned) AS struct_extract(zoned, 'utc');
MACRO trino_zone_of(zoned) AS struct_extract(zoned, 'zone');

MACRO trino_region_clock(instant, name) AS timezone(name, make_timestamptz(epoch_us(instant)));
MACRO trino_region_instant(clock, name) AS make_timestamp(epoch_us(timezone(name, clock)));
-- Offsets start with a sign, which sorts before the letters.
MACRO trino_clock_at(instant, name) AS CASE WHEN name = 'UTC' THEN instant
    WHEN name < 'A' THEN instant + to_minutes(trino_offset_minutes(name))
    ELSE trino_region_clock(instant, name) END;
MACRO trino_clock(zoned) AS list_transform([zoned], lambda _read: trino_clock_at(_read['utc'], _read['zone']))[1];
MACRO trino_utc_offset(zoned) AS list_transform([zoned],
    lambda _read: date_sub('minute', _read['utc'], trino_clock_at(_read['utc'], _read['zone'])))[1];

-- A clock time that comes twice takes the offset of the instant `near`. One that is skipped moves forward.
MACRO trino_from_clock_near(clock, name, near) AS list_transform(
    [{'wall': clock, 'zone': name, 'hint': near}], lambda _set: trino_in_zone(CASE
        WHEN _set['zone'] = 'UTC' THEN _set['wall']
        WHEN _set['zone'] < 'A' THEN _set['wall'] - to_minutes(trino_offset_minutes(_set['zone']))
        ELSE list_transform([_set['wall'] - (trino_region_clock(_set['hint'], _set['zone']) - _set['hint'])],
            lambda _guess: if(trino_region_clock(_guess, _set['zone']) = _set['wall'],
                _guess, trino_region_instant(_set['wall'], _set['zone'])))[1]
        END, _set['zone']))[1];
-- A clock time that comes twice is the first.
MACRO trino_from_clock(clock, name) AS list_transform([{'wall': clock, 'zone': name}],
    lambda _given: trino_from_clock_near(_given['wall'], _given['zone'], _given['wall'] - INTERVAL 1 DAY))[1];

-- A time of day is computed with as a timestamp on the first day of 1970.
MACRO trino_on_first_day(t) AS DATE '1970-01-01' + CAST(t AS TIME);
MACRO trino_time_offset(t) AS date_part('timezone', t) // 60;
MACRO trino_time_instant(t) AS trino_on_first_day(CAST(t AS TIME) - to_minutes(trino_time_offset(t)));
MACRO trino_timetz(clock, minutes)
    AS CAST(CAST(CAST(clock AS TIME) AS VARCHAR) || trino_offset_text(minutes) AS TIMETZ);
MACRO trino_time_at(t, minutes) AS trino_timetz(trino_time_instant(t) + to_minutes(minutes), minutes);
MACRO trino_interval_zone(span) AS CASE WHEN epoch_ms(span) % 60000 <> 0
    THEN trino_fail('a zone''s offset must be whole minutes') ELSE trino_offset_zone(epoch_ms(span) // 60000) END;

FUNCTION current_timezone() RETURNS varchar AS 'UTC';
FUNCTION at_timezone(t timestamptz, name varchar) RETURNS t AS trino_in_zone(trino_instant($t), trino_zone($name));
FUNCTION at_timezone(t timestamptz, span interval_day) RETURNS t
    AS trino_in_zone(trino_instant($t), trino_interval_zone($span));
-- A time of day has no date, so a region's offset is that of now.
FUNCTION at_timezone(t timetz, name varchar) RETURNS t
    AS trino_time_at($t, trino_utc_offset(trino_in_zone($NOW, trino_zone($name))));
FUNCTION at_timezone(t timetz, span interval_day) RETURNS t
    AS trino_time_at($t, trino_utc_offset(trino_in_zone($NOW, trino_interval_zone($span))));
FUNCTION with_timezone(t timestamp, name varchar) RETURNS timestamptz LIKE t
    AS trino_from_clock_near($t, trino_zone($name), $t);

FUNCTION timezone_hour(t timestamptz) RETURNS bigint AS trino_utc_offset($t) // 60;
FUNCTION timezone_hour(t timetz) RETURNS bigint AS trino_time_offset($t) // 60;
FUNCTION timezone_minute(t timestamptz) RETURNS bigint AS trino_utc_offset($t) % 60;
FUNCTION timezone_minute(t timetz) RETURNS bigint AS trino_time_offset($t) % 60;
