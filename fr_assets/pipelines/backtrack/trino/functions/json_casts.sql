-- Casts to and from JSON.

CAST(x boolean|whole|decimal|real|double|varchar|date|timestamp|array|map|row) RETURNS json BUILT BY json_casts.to_json;
CAST(x json) RETURNS boolean|whole|decimal|real|double|varchar BUILT BY json_casts.to_scalar;
CAST(x json) RETURNS array BUILT BY json_casts.to_array;
CAST(x json) RETURNS map BUILT BY json_casts.to_map;
CAST(x json) RETURNS row BUILT BY json_casts.to_row;
TRY_CAST(x json) RETURNS boolean|whole|decimal|real|double|varchar|array|map BUILT BY json_casts.try_cast;

-- Java writes a decimal below 0.000001 with an exponent.
FUNCTION "small decimal as json"(text varchar) RETURNS varchar CALLS json_text.spell_decimal;

-- The values of an object for a list of field names.
MACRO trino_json_fields(object, names) AS list_transform(
    [list_transform(json_keys(object), lambda __key: lower(__key))],
    lambda __keys: CASE
        WHEN len(list_filter(__keys, lambda __key: list_contains(names, __key))) > len(list_intersect(__keys, names))
        THEN trino_fail('Cannot cast the JSON ' || left(object, 100) || ' to a row: a field is repeated')
        ELSE list_select(
            json_extract(object, '$.*'),
            list_transform(names, lambda __name: coalesce(list_position(__keys, __name), 0))
        ) END
)[1];
