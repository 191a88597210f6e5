-- The SQL/JSON functions, as ../json_syntax.py rewrites them. Values travel as JSON text, and keywords as text.
-- `passed` and `members` hold names and values by turns.

FUNCTION "json input"(text varchar|json) RETURNS varchar AS $text;
FUNCTION "json input"(bytes varbinary) RETURNS varchar AS decode($bytes);
FUNCTION "json document"(text varchar|json|varbinary) RETURNS varchar CALLS sql_json.document;
FUNCTION "json item"(x T) RETURNS varchar BUILT BY sql_json.item;
FUNCTION "json parameter"(x T) RETURNS varchar BUILT BY sql_json.parameter;

FUNCTION json_exists(text varchar, path varchar, passed array(varchar), on_error varchar) RETURNS boolean
    CALLS sql_json.exists;
FUNCTION "json query"(text varchar, path varchar, passed array(varchar), wrapper varchar, quotes varchar,
    on_empty varchar, on_error varchar) RETURNS varchar CALLS sql_json.query;
FUNCTION "json value"(text varchar, path varchar, passed array(varchar))
    RETURNS row(outcome varchar, scalar json, plain varchar) CALLS sql_json.scalar;
FUNCTION json_value(found row, model T, empty_fails boolean, if_empty U, error_fails boolean, if_error V)
    BUILT BY sql_json.value;
FUNCTION "json array"(items array(varchar), nulls varchar) RETURNS varchar
    AS '[' || coalesce(list_aggregate(
        list_transform($items, lambda _item: coalesce(_item, CASE $nulls WHEN 'NULL' THEN 'null' END)),
        'string_agg', ','
    ), '') || ']';
FUNCTION "json object"(members array(varchar), nulls varchar) RETURNS varchar CALLS sql_json.object_of;

-- `model` has the type that RETURNING names.
FUNCTION json_query|json_array|json_object(text varchar, model varchar) RETURNS varchar AS $text;
FUNCTION json_query|json_array|json_object(text varchar, model varbinary) RETURNS varbinary AS encode($text);
