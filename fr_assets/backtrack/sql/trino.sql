-- Trino's results where DuckDB's differ. `trino.py` puts calls of the trino_ macros into a query.

SET integer_division = true;

-- A date stays a date, so that as text it compares with "$part_date".
CREATE TEMP MACRO trino_add(moment DATE, span) AS CAST(moment + span AS DATE), (moment, span) AS moment + span;
CREATE TEMP MACRO trino_trunc(unit, moment DATE) AS CAST(date_trunc(unit, moment) AS DATE),
    (unit, moment) AS date_trunc(unit, moment);
CREATE TEMP MACRO trino_sequence(first DATE, last, step) AS CAST(generate_series(first, last, step) AS DATE[]),
    (first, last, step) AS generate_series(first, last, step);

-- Whole units, not boundaries crossed.
CREATE TEMP MACRO trino_diff(unit, earlier, later) AS date_sub(unit, earlier, later);

-- Before a cast to an integer: halves go away from zero. Without their own forms, integers would become doubles.
CREATE TEMP MACRO trino_round(x DOUBLE) AS round(x), (x BIGINT) AS x, (x HUGEINT) AS x, (x) AS x;

-- The vendor keeps a list as text joined by tabs, and its tasks split that.
CREATE TEMP MACRO trino_split(items VARCHAR[], separator) AS
    CASE WHEN separator = chr(9) THEN items ELSE string_split(array_to_string(items, chr(9)), separator) END,
    (text, separator) AS string_split(text, separator);

CREATE TEMP MACRO trino_split_part(text, separator, n) AS string_split(text, separator)[n];
CREATE TEMP MACRO trino_regexp_extract(text, pattern, n) AS regexp_extract_all(text, pattern, n)[1];
CREATE TEMP MACRO trino_replacement(text) AS
    replace(regexp_replace(replace(text, '\$', chr(1)), '\$(\d)', '\\\1', 'g'), chr(1), '$');
CREATE TEMP MACRO trino_distinct(items) AS list_filter(items, lambda item, n: list_position(items, item) = n);

-- Of a list of booleans, with NULL for unknown.
CREATE TEMP MACRO trino_any(tests) AS
    CASE WHEN list_contains(tests, true) THEN true WHEN list_count(tests) = len(tests) THEN false END;
CREATE TEMP MACRO trino_all(tests) AS
    CASE WHEN list_contains(tests, false) THEN false WHEN list_count(tests) = len(tests) THEN true END;

CREATE TEMP MACRO url_extract_parameter(url, name) AS url_decode(replace(substr(
    list_filter(
        string_split(regexp_extract(url, '^[^?#]*\?([^#]*)', 1), '&'),
        lambda pair: pair = name OR starts_with(pair, name || '=')
    )[1],
    length(name) + 2
), '+', ' '));
