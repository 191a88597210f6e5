-- Conversion functions other than casts.

FUNCTION format(template varchar, values any...) RETURNS varchar BUILT BY formatting.format_call;
-- The values go to Python as text, and `kinds` has the names of their types.
FUNCTION "format in Python"(template varchar, kinds varchar, values array(varchar)) RETURNS varchar
    CALLS java_format.format_values;

FUNCTION format_number(x bigint) RETURNS varchar CALLS formatting.format_number;
FUNCTION format_number(x double) RETURNS varchar CALLS formatting.format_number;
FUNCTION parse_data_size(text varchar) RETURNS decimal(38,0) CALLS formatting.parse_data_size;
