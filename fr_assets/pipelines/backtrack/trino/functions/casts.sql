-- Casts among numbers, booleans and text.

CAST(x whole|decimal) RETURNS whole|decimal|real|double AS $x;
CAST(x real) RETURNS double AS $x;
-- DuckDB fails where Trino overflows to infinity.
CAST(x double) RETURNS real AS coalesce(TRY_CAST($x AS FLOAT), $x * CAST('inf' AS DOUBLE));
-- Only this one gives the nearest value to one that is out of range.
CAST(x real) RETURNS bigint AS CASE
    WHEN $x < -pow(2, 63) THEN -9223372036854775808
    WHEN $x >= pow(2, 63) AND NOT isnan($x) THEN 9223372036854775807
    ELSE CAST(round($x) AS BIGINT) END;
-- Halves go away from zero. DuckDB's cast takes them to the even number.
CAST(x real|double) RETURNS whole AS round($x);
-- Trino rounds the number as it is printed, so 1.005e0 goes up. The slower way by text is only for where that matters.
CAST(x double) RETURNS decimal
    AS CASE WHEN trino_is_clear_of_half($x * pow(10, $SCALE)) THEN CAST($x AS $RESULT)
    ELSE CAST(CAST($x AS VARCHAR) AS $RESULT) END;
CAST(x real) RETURNS decimal AS CAST($x AS VARCHAR);
MACRO trino_is_clear_of_half(x) AS abs(x) < 1e12 AND abs(x - round(x)) < 0.499e0;

CAST(x boolean) RETURNS whole|decimal|real|double AS CAST($x AS INTEGER);
CAST(x whole|decimal|real|double) RETURNS boolean AS $x <> 0;

CAST(x whole|boolean) RETURNS varchar AS $x;
-- DuckDB writes .5 if the type has no digit before the point.
CAST(x decimal) RETURNS varchar AS regexp_replace(CAST($x AS VARCHAR), '^(-?)\.', '\10.');
CAST(x double) RETURNS varchar AS trino_scientific($x, CAST(abs($x) AS VARCHAR));
CAST(x real) RETURNS varchar AS trino_scientific($x, printf('%.6e', abs($x)));

-- Trino writes 1.25E2. `digits` is the number without its sign, as 125.0 or as 1.25e+02.
MACRO trino_scientific(x, digits) AS CASE
    WHEN isnan(x) THEN 'NaN'
    ELSE if(signbit(x), '-', '') || CASE
        WHEN isinf(x) THEN 'Infinity'
        WHEN x = 0 THEN '0E0'
        ELSE list_transform([digits], lambda written: trino_mantissa(written) || 'E' || trino_exponent(written))[1]
    END END;
MACRO trino_mantissa(written) AS list_transform(
    [trim(replace(split_part(written, 'e', 1), '.', ''), '0')],
    lambda kept: kept[1] || '.' || if(length(kept) = 1, '0', kept[2:]))[1];
MACRO trino_exponent(written) AS CASE
    WHEN contains(written, 'e') THEN CAST(split_part(written, 'e', 2) AS INTEGER)
    WHEN starts_with(written, '0') THEN length(ltrim(written, '0.')) - length(written) + 1
    ELSE strpos(written, '.') - 2 END;

-- DuckDB reads more than Trino does, such as '1.5', '1_000' and ' 1' as integers, and 'yes' as a boolean.
CAST(x varchar) RETURNS whole
    AS coalesce(TRY_CAST(trino_integer_text($x) AS $RESULT), CAST(trino_unreadable($x, 'an integer') AS $RESULT));
CAST(x varchar) RETURNS decimal
    AS coalesce(TRY_CAST(trino_decimal_text($x) AS $RESULT), CAST(trino_unreadable($x, 'this decimal') AS $RESULT));
CAST(x varchar) RETURNS real|double
    AS coalesce(TRY_CAST(trino_double_text($x) AS $RESULT), CAST(trino_unreadable($x, 'a number') AS $RESULT));
CAST(x varchar) RETURNS boolean
    AS coalesce(trino_boolean($x), CAST(trino_unreadable($x, 'a boolean') AS $RESULT));
TRY_CAST(x varchar) RETURNS whole AS TRY_CAST(trino_integer_text($x) AS $RESULT);
TRY_CAST(x varchar) RETURNS decimal AS TRY_CAST(trino_decimal_text($x) AS $RESULT);
TRY_CAST(x varchar) RETURNS real|double AS TRY_CAST(trino_double_text($x) AS $RESULT);
TRY_CAST(x varchar) RETURNS boolean AS trino_boolean($x);

-- Its cast fails as trino_fail does, which DuckDB would drop from a coalesce.
MACRO trino_unreadable(text, what) AS '<<Cannot cast ''' || text || ''' to ' || what || '>>';
MACRO trino_boolean(text)
    AS CASE WHEN lower(text) IN ('true', 't', '1') THEN true WHEN lower(text) IN ('false', 'f', '0') THEN false END;

-- Each gives the text as DuckDB can read it, or NULL if Trino cannot.
MACRO trino_integer_text(text) AS CASE
    WHEN regexp_full_match(text, '[+-]?\d+') THEN text
    WHEN regexp_full_match(text, '[+-]?\p{Nd}+') THEN trino_ascii_digits(text) END;
MACRO trino_decimal_text(text) AS CASE
    WHEN regexp_full_match(text, '[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?') THEN text
    WHEN regexp_full_match(text, '[+-]?\p{Nd}+\.?\p{Nd}*') THEN trino_ascii_digits(text) END;
MACRO trino_double_text(text) AS CASE
    WHEN regexp_full_match(text, '[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?') THEN text
    WHEN regexp_full_match(text, '[\x00- ]*[+-]?(NaN|Infinity|(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?[dDfF]?)[\x00- ]*')
    THEN regexp_replace(text, '^[\x00- ]+|[dDfF]?[\x00- ]*$', '', 'g')
    WHEN regexp_full_match(text, '(?i)[\x00- ]*[+-]?0x([\da-f]+\.?[\da-f]*|\.[\da-f]+)p[+-]?\d+[df]?[\x00- ]*')
    THEN CAST(trino_hex_float(
        regexp_extract(text, '(?i)(-?)0x(\w*?)(?:\.(\w*))?p([+-]?\d+)', ['sign', 'whole', 'fraction', 'exponent'])
    ) AS VARCHAR) END;
MACRO trino_hex_float(parts) AS if(parts['sign'] = '-', -1, 1)
    * TRY_CAST('0x' || parts['whole'] || parts['fraction'] AS UBIGINT)
    * pow(2, TRY_CAST(parts['exponent'] AS DOUBLE) - 4 * length(parts['fraction']));
-- The digits of other scripts, such as full-width ones. Unicode starts each set at 0 or at 6 in a row of 16.
MACRO trino_ascii_digits(text) AS array_to_string(list_transform(string_split(text, ''), lambda letter: CASE
    WHEN unicode(letter) < 128 THEN letter
    WHEN unicode(letter) BETWEEN 2406 AND 3567 OR unicode(letter) BETWEEN 6470 AND 6479
    THEN chr(42 + unicode(letter) % 16)
    ELSE chr(48 + unicode(letter) % 16) END), '');
