-- String functions and operators.

FUNCTION concat(first varchar, others varchar...) RETURNS varchar AS $first || ${others: || };
FUNCTION like(text varchar, pattern varchar) RETURNS boolean AS $text LIKE $pattern;
FUNCTION length(text varchar) RETURNS bigint AS length($text);
FUNCTION lower(text varchar) RETURNS varchar AS lower($text);
FUNCTION upper(text varchar) RETURNS varchar AS upper($text);
FUNCTION chr(code bigint) RETURNS varchar AS chr(CAST($code AS INTEGER));
FUNCTION substr|substring(text varchar, start bigint) RETURNS varchar AS substr($text, $start);
FUNCTION substr|substring(text varchar, start bigint, n bigint) RETURNS varchar AS substr($text, $start, $n);
FUNCTION split(text varchar, separator varchar) RETURNS array(varchar) AS string_split($text, $separator);
