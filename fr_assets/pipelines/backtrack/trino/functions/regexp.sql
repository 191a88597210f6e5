-- Regular expressions. A literal pattern runs in DuckDB's RE2 wherever that finds the same, and all else in Python.

FUNCTION regexp_like(text varchar, pattern varchar) RETURNS boolean BUILT BY regexp.like;
FUNCTION regexp_count(text varchar, pattern varchar) RETURNS bigint BUILT BY regexp.count;
FUNCTION regexp_extract(text varchar, pattern varchar) RETURNS varchar BUILT BY regexp.extract;
FUNCTION regexp_extract(text varchar, pattern varchar, group bigint) RETURNS varchar BUILT BY regexp.extract;
FUNCTION regexp_extract_all(text varchar, pattern varchar) RETURNS array(varchar) BUILT BY regexp.extract_all;
FUNCTION regexp_extract_all(text varchar, pattern varchar, group bigint) RETURNS array(varchar)
    BUILT BY regexp.extract_all;
FUNCTION regexp_split(text varchar, pattern varchar) RETURNS array(varchar) BUILT BY regexp.split;
FUNCTION regexp_replace(text varchar, pattern varchar) RETURNS varchar BUILT BY regexp.replace;
FUNCTION regexp_replace(text varchar, pattern varchar, replacement varchar) RETURNS varchar BUILT BY regexp.replace;
FUNCTION regexp_replace(text varchar, pattern varchar, replacement function(array(varchar), varchar)) RETURNS varchar
    BUILT BY regexp.replace_by_lambda;
FUNCTION regexp_position(text varchar, pattern varchar) RETURNS integer CALLS regexp_rows.position;
FUNCTION regexp_position(text varchar, pattern varchar, start integer) RETURNS integer CALLS regexp_rows.position;
FUNCTION regexp_position(text varchar, pattern varchar, start integer, occurrence integer) RETURNS integer
    CALLS regexp_rows.position;

FUNCTION "regexp_like in Python"(text varchar, pattern varchar) RETURNS boolean CALLS regexp_rows.like;
FUNCTION "regexp_extract in Python"(text varchar, pattern varchar, group bigint) RETURNS varchar
    CALLS regexp_rows.extract;
FUNCTION "regexp_extract_all in Python"(text varchar, pattern varchar, group bigint) RETURNS array(varchar)
    CALLS regexp_rows.extract_all;
FUNCTION "regexp_split in Python"(text varchar, pattern varchar) RETURNS array(varchar) CALLS regexp_rows.split;
FUNCTION "regexp_replace in Python"(text varchar, pattern varchar, replacement varchar) RETURNS varchar
    CALLS regexp_rows.replace;
FUNCTION "groups of each match"(text varchar, pattern varchar) RETURNS array(array(varchar)) CALLS regexp_rows.groups;
