-- Macros that give Trino's results where DuckDB's differ. `trino.py` rewrites queries to call the trino_ macros. None
-- is overloaded by type, since DuckDB chooses an overload before it knows the type of an aggregate.

SET integer_division = true;

-- A date stays a date, so that as text it compares with "$part_date".
CREATE TEMP MACRO trino_add(moment, span) AS cast_to_type(moment + span, moment);
CREATE TEMP MACRO trino_trunc(unit, moment) AS cast_to_type(date_trunc(unit, moment), moment);
CREATE TEMP MACRO trino_sequence(first, last, step) AS cast_to_type(generate_series(first, last, step), [first]);
CREATE TEMP MACRO trino_millisecond(moment) AS millisecond(moment) % 1000;

-- A sequence without a step may also go down.
CREATE TEMP MACRO trino_count(first, last) AS generate_series(first, last, if(first > last, -1, 1));

-- Whole units, not boundaries crossed.
CREATE TEMP MACRO trino_diff(unit, earlier, later) AS date_sub(unit, earlier, later);

-- Before a cast to an integer: halves go away from zero.
CREATE TEMP MACRO trino_round(x) AS
    CASE WHEN typeof(x) IN ('DOUBLE', 'FLOAT') THEN cast_to_type(round(try_cast(x AS DOUBLE)), x) ELSE x END;

-- ThinkingData stores a list as tab-joined text, which tasks split. Here the value is already a list.
CREATE TEMP MACRO trino_split(text, separator) AS
    CASE WHEN typeof(text) = 'VARCHAR[]' THEN CAST(text AS VARCHAR[])
    ELSE string_split(CAST(text AS VARCHAR), separator) END;

-- Text is truncated to the length. Any other value must fit.
CREATE TEMP MACRO trino_varchar(x, n, tried) AS
    CASE WHEN typeof(x) = 'VARCHAR' OR x IS NULL OR length(CAST(x AS VARCHAR)) <= n THEN left(CAST(x AS VARCHAR), n)
    WHEN NOT tried THEN error('Value ' || CAST(x AS VARCHAR) || ' cannot be represented as varchar(' || n || ')') END;

-- Empty if it starts at 0 or before the text, or has a negative length.
CREATE TEMP MACRO trino_substr(text, start, n) AS
    substr(text, start, n * CAST(n > 0 AND start <> 0 AND start >= -length(text) AS INTEGER));

CREATE TEMP MACRO trino_join_rest(parts, separator, n) AS
    CASE WHEN len(parts) <= n THEN parts
    WHEN len(parts) > n THEN list_append(parts[1:n - 1], list_reduce(parts[n:], lambda a, b: a || separator || b)) END;
CREATE TEMP MACRO trino_split_part(text, separator, n) AS string_split(text, separator)[n];
CREATE TEMP MACRO trino_regexp_extract(text, pattern, n) AS regexp_extract_all(text, pattern, n)[1];
CREATE TEMP MACRO trino_replacement(text) AS
    replace(regexp_replace(replace(text, '\$', chr(1)), '\$(\d)', '\\\1', 'g'), chr(1), '$');
CREATE TEMP MACRO trino_distinct(items) AS list_filter(items, lambda item, n: list_position(items, item) = n);
CREATE TEMP MACRO trino_position(items, item) AS
    CASE WHEN items IS NOT NULL AND item IS NOT NULL THEN coalesce(list_position(items, item), 0) END;

-- If a list contains NULL, its min and max are NULL, and so is `contains` for an item that is not found.
CREATE TEMP MACRO trino_without_null(items) AS CASE WHEN list_count(items) = len(items) THEN items END;
CREATE TEMP MACRO trino_contains(items, item) AS
    list_contains(items, item) OR CASE WHEN list_count(items) = len(items) THEN false END;

-- Three-valued any and all over a list of booleans.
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
