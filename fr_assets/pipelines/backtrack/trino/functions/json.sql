-- JSON functions. DuckDB does the work for well-formed text. Trino reads only as far as it must, so it finds values in
-- text that breaks off later: such text goes to json_text.py. So does what Trino would spell in another way.

-- DuckDB also takes NaN, Infinity and a comma before a closing bracket. A match within a string only costs time.
MACRO trino_is_json(text) AS json_valid(text)
    AND NOT regexp_matches(text, ',\s*[\]}]|(^|[:,\[])\s*-?(?i:nan|inf|infinity)\s*($|[,\]}])');
MACRO trino_opens_json(text) AS regexp_matches(text, '^\s*[\[{]');
-- For JSON that DuckDB wrote. Java writes numbers below 0.001 or from 10 million with an exponent.
MACRO trino_has_exponent(written) AS regexp_matches(written, '(^|[:,\[])-?(\d{8,}\.|0\.000|[\d.]+[eE])');
-- Trino writes characters beyond U+FFFF as escapes.
MACRO trino_has_emoji(written) AS regexp_matches(written, '[\x{10000}-\x{10FFFF}]');

-- DuckDB reads 1.50 as 1.5, where Trino keeps the text. Such numbers are put in quotes first. The closing 0 is there so
-- that each match starts where the last one ended, and never within a string.
MACRO trino_json_scalar(text, pointer) AS CASE
    WHEN regexp_matches(text, '(^|[:,\[])\s*(-0|-?(\d+\.\d+0|0\.0000\d+|[\d.]{17,}|[\d.]+[eE][+-]?\d+))\s*($|[,\]}])')
        AND json_type(text, pointer) IN ('DOUBLE', 'BIGINT')
    THEN json_extract_string(
        regexp_replace('[' || text || ',0]', '((?:[^"\d-]|"(?:[^"\\]|\\.)*")*)([\d-][\d.eE+-]*)', '\1"\2"', 'g'),
        '/0' || pointer
    )
    ELSE json_extract_string(json_value(text, pointer), '$') END;
MACRO trino_json_size(item) AS json_array_length(item) + len(json_keys(item));

FUNCTION json_extract_scalar(text varchar|json, path varchar constant) RETURNS varchar BUILT BY json_calls.scalar_at;
FUNCTION json_extract(text varchar|json, path varchar constant) RETURNS json BUILT BY json_calls.value_at;
FUNCTION json_size(text varchar|json, path varchar constant) RETURNS bigint BUILT BY json_calls.size_at;
FUNCTION json_extract_scalar|"read json scalar"(text varchar|json, path varchar) RETURNS varchar
    CALLS json_text.scalar_at;
FUNCTION json_extract|"read json value"(text varchar|json, path varchar) RETURNS json CALLS json_text.value_at;
FUNCTION json_size|"read json size"(text varchar|json, path varchar) RETURNS bigint CALLS json_text.size_at;

FUNCTION json_array_length(text varchar|json) RETURNS bigint BUILT BY json_calls.array_length;
FUNCTION json_array_contains(text varchar|json, item boolean|bigint|double|varchar) RETURNS boolean
    BUILT BY json_calls.array_contains;
FUNCTION "read json array for"(text varchar|json, item boolean|bigint|double|varchar) RETURNS boolean
    CALLS json_text.array_contains;
FUNCTION json_array_get(text varchar|json, n bigint) RETURNS json CALLS json_text.array_item;
FUNCTION is_json_scalar(text varchar|json) RETURNS boolean CALLS json_text.is_scalar;

-- A VARIANT keeps the keys of an object in order, and the last value of each, as Trino does.
MACRO trino_sorted_json(text) AS
    CASE WHEN contains(text, '{') THEN CAST(CAST(CAST(text AS JSON) AS VARIANT) AS JSON) ELSE json(text) END;
FUNCTION json_parse|"json literal"(text varchar|json) RETURNS json BUILT BY json_calls.parse;
FUNCTION "try json_parse"(text varchar|json) RETURNS json BUILT BY json_calls.try_parse;
FUNCTION "read json or null"(text varchar|json) RETURNS json CALLS json_text.try_parse;
FUNCTION "read json"(text varchar|json) RETURNS json CALLS json_text.parse;
FUNCTION "respell json"(item json, escape_emoji boolean) RETURNS json CALLS json_text.respell;
FUNCTION json_format(item json) RETURNS varchar AS $item;

-- ThinkingData's objects and arrays of objects are rows and arrays in Trino, and JSON here.
FUNCTION field|subscript|element_at(object json, name varchar) RETURNS json
    AS nullif(json_extract($object, '/' || replace(replace($name, '~', '~0'), '/', '~1')), 'null');
FUNCTION subscript|element_at(items json, n bigint) RETURNS json
    AS CASE WHEN $n = 0 THEN trino_fail('SQL array indices start at 1')
    ELSE nullif(json_extract($items, '$[*]')[$n], 'null') END;
FUNCTION cardinality(items json) RETURNS bigint AS trino_json_size($items);
