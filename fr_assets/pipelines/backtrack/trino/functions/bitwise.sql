-- Bitwise functions.

FUNCTION bitwise_and(a bigint, b bigint) RETURNS bigint AS $a & $b;
FUNCTION bitwise_or(a bigint, b bigint) RETURNS bigint AS $a | $b;
FUNCTION bitwise_xor(a bigint, b bigint) RETURNS bigint AS xor($a, $b);
FUNCTION bitwise_not(x bigint) RETURNS bigint AS ~$x;

FUNCTION bit_count(x bigint, bits bigint) RETURNS bigint AS CASE
    WHEN $x IS NULL THEN NULL
    WHEN $bits NOT BETWEEN 2 AND 64 THEN trino_fail('Bits specified in bit_count must be between 2 and 64')
    WHEN trino_signed($x, $bits) <> $x THEN trino_fail($x || ' cannot be represented with ' || $bits || ' bits')
    ELSE bit_count(trino_unsigned($x, $bits)) END;

-- As in Java, bits fall off the end, and a negative shift counts by its last six bits.
FUNCTION bitwise_left_shift(x whole, shift integer) RETURNS x
    AS trino_signed($x * trino_bit($shift & 63) * CAST($shift < 64 AS INTEGER), bit_count(CAST(-1 AS $RESULT)));
FUNCTION bitwise_right_shift(x whole, shift integer) RETURNS x AS CASE
    WHEN $shift = 0 THEN $x
    ELSE trino_unsigned($x, bit_count(CAST(-1 AS $RESULT))) >> if($shift >= 64, 64, $shift & 63) END;
FUNCTION bitwise_right_shift_arithmetic(x whole, shift integer) RETURNS x
    AS CAST($x AS BIGINT) >> if($shift >= 64, 63, $shift & 63);

MACRO trino_bit(position) AS CAST(1 AS HUGEINT) << position;
MACRO trino_unsigned(x, bits) AS x & (trino_bit(bits) - 1);
MACRO trino_signed(x, bits) AS trino_unsigned(x + trino_bit(bits - 1), bits) - trino_bit(bits - 1);
