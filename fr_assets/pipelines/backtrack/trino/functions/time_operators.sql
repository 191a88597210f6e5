-- Arithmetic of dates, times and intervals. The file's name sorts after those for numbers, so `2 * NULL` is a number.

MACRO trino_months(span) AS 12 * year(span) + month(span);
MACRO trino_milliseconds(n) AS to_microseconds(1000 * CAST(n AS BIGINT));
MACRO trino_factor(x) AS CASE WHEN isnan(x) THEN trino_fail('an interval cannot be multiplied by NaN') ELSE x END;
MACRO trino_divisor(x)
    AS CASE WHEN isnan(x) OR x = 0 THEN trino_fail('an interval cannot be divided by ' || x) ELSE x END;

FUNCTION "+"(a I: interval_day|interval_month, b I) RETURNS I AS $a + $b;
FUNCTION "-"(a I: interval_day|interval_month, b I) RETURNS I AS $a - $b;
FUNCTION negate(span interval_day|interval_month) RETURNS span AS -$span;
FUNCTION "*"(span interval_day, x double) RETURNS span AS trino_milliseconds(trunc(epoch_ms($span) * trino_factor($x)));
FUNCTION "*"(span interval_month, x double) RETURNS span
    AS to_months(CAST(trunc(trino_months($span) * trino_factor($x)) AS INTEGER));
FUNCTION "*"(x double, span interval_day|interval_month) BUILT BY times.times_interval;
FUNCTION "/"(span interval_day, x double) RETURNS span
    AS trino_milliseconds(trunc(epoch_ms($span) / trino_divisor($x)));
FUNCTION "/"(span interval_month, x double) RETURNS span
    AS to_months(CAST(trunc(trino_months($span) / trino_divisor($x)) AS INTEGER));

FUNCTION "+"(t date|timestamp|timestamptz|time|timetz, span interval_day|interval_month) BUILT BY times.plus;
FUNCTION "+"(span interval_day|interval_month, t date|timestamp|timestamptz|time|timetz) BUILT BY times.plus_time;
FUNCTION "-"(t date|timestamp|timestamptz|time|timetz, span interval_day|interval_month) BUILT BY times.minus;
FUNCTION "plus interval"(d date, span interval_day) RETURNS d AS $d + CASE WHEN epoch_ms($span) % 86400000 <> 0
    THEN trino_fail('only whole days can be added to a date') ELSE CAST(epoch_ms($span) // 86400000 AS INTEGER) END;
FUNCTION "plus interval"(t date|timestamp|time, span interval_day|interval_month) RETURNS t AS $t + $span;
FUNCTION "plus interval"(t timetz, span interval_day|interval_month) RETURNS t AS $t + $span;
-- A day is 24 hours here, while a month keeps the clock time.
FUNCTION "plus interval"(t timestamptz, span interval_day) RETURNS t
    AS trino_in_zone(trino_instant($t) + $span, trino_zone_of($t));
MACRO trino_plus_on_clock(zoned, span) AS list_transform([{'t': zoned, 'step': span}], lambda _sum: CASE
    WHEN _sum['t']['zone'] = 'UTC' THEN trino_in_utc(_sum['t']['utc'] + _sum['step'])
    ELSE trino_from_clock_near(trino_clock(_sum['t']) + _sum['step'], _sum['t']['zone'], _sum['t']['utc']) END)[1];
FUNCTION "plus interval"(t timestamptz, span interval_month) RETURNS t AS trino_plus_on_clock($t, $span);

-- Trino gives an interval. Tasks rely on a number of days, from which `day` reads the same.
FUNCTION "-"(a date, b date) RETURNS bigint AS $a - $b;
MACRO trino_elapsed(earlier, later) AS trino_milliseconds(floor((epoch_us(later) - epoch_us(earlier) + 500) / 1000));
FUNCTION "-"(a time|timestamp, b time|timestamp) RETURNS interval_day AS trino_elapsed($b, $a);
FUNCTION "-"(a timestamptz, b timestamptz) RETURNS interval_day AS trino_elapsed(trino_instant($b), trino_instant($a));
FUNCTION "-"(a timetz, b timetz) RETURNS interval_day AS trino_elapsed(trino_time_instant($b), trino_time_instant($a));

-- DuckDB works out a literal unit before it reads any row.
MACRO trino_date_units() AS ['day', 'week', 'month', 'quarter', 'year'];
MACRO trino_time_units() AS ['millisecond', 'second', 'minute', 'hour'];
MACRO trino_unit_among(unit, units)
    AS CASE WHEN list_contains(units, rtrim(lower(unit), 's')) THEN rtrim(lower(unit), 's')
    WHEN unit IS NOT NULL THEN trino_fail('the unit ''' || unit || ''' is none of ' || CAST(units AS VARCHAR)) END;
MACRO trino_date_unit(unit) AS trino_unit_among(unit, trino_date_units());
MACRO trino_time_unit(unit) AS trino_unit_among(unit, trino_time_units());
MACRO trino_unit(unit) AS trino_unit_among(unit, trino_time_units() || trino_date_units());
-- In a zone, units below a day go by the instant, and the others by the clock.
MACRO trino_is_elapsed(unit) AS list_contains(trino_time_units(), lower(unit));

MACRO trino_span(unit, n) AS n * CAST('1 ' || unit AS INTERVAL);
FUNCTION date_add(unit varchar, n bigint, d date) RETURNS d AS $d + trino_span(trino_date_unit($unit), $n);
FUNCTION date_add(unit varchar, n bigint, t timestamp) RETURNS t
    AS trino_round_time($t + trino_span(trino_unit($unit), $n), $PRECISION);
FUNCTION date_add(unit varchar, n bigint, t timestamptz) RETURNS t AS CASE WHEN trino_is_elapsed($unit)
    THEN trino_in_zone(
        trino_round_time(trino_instant($t) + trino_span(trino_unit($unit), $n), $PRECISION), trino_zone_of($t))
    ELSE trino_plus_on_clock($t, trino_span(trino_unit($unit), $n)) END;
FUNCTION date_add(unit varchar, n bigint, t time) RETURNS t
    AS trino_round_time(trino_on_first_day($t + trino_span(trino_time_unit($unit), $n)), $PRECISION);
FUNCTION date_add(unit varchar, n bigint, t timetz) RETURNS t AS trino_timetz(
    trino_round_time(trino_on_first_day($t + trino_span(trino_time_unit($unit), $n)), $PRECISION),
    trino_time_offset($t));

-- Whole units, not boundaries crossed. In a zone, both times are read on the first one's clock.
MACRO trino_difference(unit, a, b) AS date_sub(unit, date_trunc('millisecond', a), date_trunc('millisecond', b));
FUNCTION date_diff(unit varchar, a date, b date) RETURNS bigint AS date_sub(trino_date_unit($unit), $a, $b);
FUNCTION date_diff(unit varchar, a timestamp, b timestamp) RETURNS bigint
    AS trino_difference(trino_unit($unit), $a, $b);
FUNCTION date_diff(unit varchar, a timestamptz, b timestamptz) RETURNS bigint AS CASE WHEN trino_is_elapsed($unit)
    THEN trino_difference(trino_unit($unit), trino_instant($a), trino_instant($b))
    ELSE trino_difference(
        trino_unit($unit), trino_clock($a), trino_clock({'utc': trino_instant($b), 'zone': trino_zone_of($a)})) END;
FUNCTION date_diff(unit varchar, a time, b time) RETURNS bigint AS date_sub(trino_time_unit($unit), $a, $b);
FUNCTION date_diff(unit varchar, a timetz, b timetz) RETURNS bigint
    AS date_sub(trino_time_unit($unit), trino_time_instant($a), trino_time_instant($b));

FUNCTION date_trunc(unit varchar, d date) RETURNS d AS date_trunc(trino_date_unit($unit), $d);
FUNCTION date_trunc(unit varchar, t timestamp) RETURNS t AS date_trunc(trino_unit($unit), $t);
FUNCTION date_trunc(unit varchar, t timestamptz) RETURNS t AS list_transform([$t], lambda _t: CASE
    WHEN _t['zone'] = 'UTC' THEN trino_in_utc(date_trunc(trino_unit($unit), _t['utc']))
    WHEN trino_is_elapsed($unit) THEN list_transform([trino_clock(_t)],
        lambda _clock: trino_in_zone(_t['utc'] - (_clock - date_trunc(trino_unit($unit), _clock)), _t['zone']))[1]
    ELSE trino_from_clock_near(date_trunc(trino_unit($unit), trino_clock(_t)), _t['zone'], _t['utc']) END)[1];
FUNCTION date_trunc(unit varchar, t time) RETURNS t AS date_trunc(trino_time_unit($unit), trino_on_first_day($t));
FUNCTION date_trunc(unit varchar, t timetz) RETURNS t
    AS trino_timetz(date_trunc(trino_time_unit($unit), trino_on_first_day($t)), trino_time_offset($t));

-- `steps` is how many of them fit. Each item is counted from the first, so that month ends do not drift.
MACRO trino_times(first, last, step, steps) AS CASE
    WHEN first IS NULL OR last IS NULL OR step IS NULL THEN NULL
    WHEN epoch(step) = 0 THEN trino_fail('the step of a sequence must not be zero')
    WHEN if(epoch(step) > 0, last < first, last > first)
        THEN trino_fail('the step of a sequence leads away from its end')
    WHEN steps >= 10000 THEN trino_fail('a sequence must not have more than 10000 items')
    ELSE list_transform(generate_series(0, steps), lambda _place: first + _place * step) END;
FUNCTION sequence(first date, last date) RETURNS array(date)
    AS trino_times($first, $last, to_days(if($last < $first, -1, 1)), abs($last - $first));
FUNCTION sequence(first date, last date, step interval_day) RETURNS array(date) AS CASE
    WHEN epoch_ms($step) % 86400000 <> 0 THEN trino_fail('the step of a sequence of dates must be whole days')
    ELSE trino_times($first, $last, $step, ($last - $first) * 86400000 // epoch_ms($step)) END;
FUNCTION sequence(first T: timestamp, last T, step interval_day) RETURNS array(T)
    AS trino_times($first, $last, $step, (epoch_us($last) - epoch_us($first)) // epoch_us($step));
FUNCTION sequence(first T: date|timestamp, last T, step interval_month) RETURNS array(T)
    AS trino_times($first, $last, $step, date_sub('month', $first, $last) // trino_months($step));
