-- Conditional expressions, constructors, and what the translator itself calls. Names with a space are not Trino's.

-- DuckDB's own error() cannot stand in TRY. This cast fails, and its error holds the message between the marks.
-- Put it in a branch of a CASE: DuckDB drops it from coalesce(), knowing that its value could only be NULL.
MACRO trino_fail(message) AS CASE WHEN CAST(concat('<<', message, '>>') AS BOOLEAN) THEN NULL END;

FUNCTION if(test boolean, yes T) RETURNS T AS CASE WHEN $test THEN $yes END;
FUNCTION if(test boolean, yes T, no T) RETURNS T AS CASE WHEN $test THEN $yes ELSE $no END;
FUNCTION coalesce(choices T...) RETURNS T AS coalesce($choices);
FUNCTION nullif(x T, other U) BUILT BY language.null_if;
FUNCTION greatest(choices T...) RETURNS T
    AS CASE WHEN ${choices: IS NOT NULL AND } IS NOT NULL THEN greatest($choices) END;
FUNCTION least(choices T...) RETURNS T
    AS CASE WHEN ${choices: IS NOT NULL AND } IS NOT NULL THEN least($choices) END;
FUNCTION grouping(keys any...) BUILT BY language.grouping;
FUNCTION typeof(x T) BUILT BY language.name_of_type;

FUNCTION array() RETURNS array(unknown) AS [];
FUNCTION array(items T...) RETURNS array(T) AS [$items];
FUNCTION row(fields any...) BUILT BY language.row;
FUNCTION subscript(fields row, position bigint constant) BUILT BY language.field_at;

CAST(items array) RETURNS array BUILT BY language.cast_array;
CAST(entries map) RETURNS map BUILT BY language.cast_map;
CAST(fields row) RETURNS row BUILT BY language.cast_row;
FUNCTION "truncate to length"(text varchar, n bigint) RETURNS varchar AS left($text, $n);
FUNCTION "check length"(text varchar, n bigint) RETURNS varchar
    AS CASE WHEN length($text) > $n
    THEN trino_fail('Value ' || $text || ' cannot be represented as varchar(' || $n || ')') ELSE $text END;

REFUSED current_user|current_groups|current_catalog|current_schema|version: a task has no session on a Trino server;
