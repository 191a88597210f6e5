-- Window functions.

FUNCTION row_number() RETURNS bigint AS @row_number();
FUNCTION rank() RETURNS bigint AS @rank();
FUNCTION dense_rank() RETURNS bigint AS @dense_rank();
FUNCTION percent_rank() RETURNS double AS @percent_rank();
FUNCTION cume_dist() RETURNS double AS @cume_dist();
FUNCTION ntile(buckets bigint) RETURNS bigint AS @ntile($buckets);

FUNCTION first_value(x T) RETURNS T AS @first_value($x);
FUNCTION last_value(x T) RETURNS T AS @last_value($x);
FUNCTION nth_value(x T, n bigint) RETURNS T
    AS @nth_value($x, CASE WHEN $n < 1 THEN trino_fail('Offset must be at least 1') ELSE $n END);
FUNCTION lag(x T) RETURNS T AS @lag($x);
FUNCTION lag(x T, n bigint) RETURNS T AS @lag($x, trino_offset($n));
FUNCTION lag(x T, n bigint, otherwise T) RETURNS T AS @lag($x, trino_offset($n), $otherwise);
FUNCTION lead(x T) RETURNS T AS @lead($x);
FUNCTION lead(x T, n bigint) RETURNS T AS @lead($x, trino_offset($n));
FUNCTION lead(x T, n bigint, otherwise T) RETURNS T AS @lead($x, trino_offset($n), $otherwise);

MACRO trino_offset(n) AS CASE WHEN n >= 0 THEN n ELSE trino_fail('Offset must be at least 0, and not NULL') END;
