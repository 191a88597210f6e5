-- Aggregate functions. The approximate ones are in sketches.sql.

FUNCTION count() RETURNS bigint AS @count(*);
FUNCTION count(x T) RETURNS bigint AS @count($x);
FUNCTION count_if(test boolean) RETURNS bigint AS @count(nullif($test, false));
FUNCTION any_value|arbitrary(x T) RETURNS T AS @any_value($x);
FUNCTION array_agg(x T) RETURNS array(T) AS @list($x);
FUNCTION bool_and|every(test boolean) RETURNS boolean AS @bool_and($test);
FUNCTION bool_or(test boolean) RETURNS boolean AS @bool_or($test);
FUNCTION bitwise_and_agg(x bigint) RETURNS bigint AS @bit_and($x);
FUNCTION bitwise_or_agg(x bigint) RETURNS bigint AS @bit_or($x);
FUNCTION checksum(x T) BUILT BY @checksums.checksum;
FUNCTION "checksum of"(items array(T), type varchar) RETURNS varbinary CALLS checksums.checksum_of;

FUNCTION sum(x whole) RETURNS bigint AS @sum($x);
FUNCTION sum(x decimal) BUILT BY @aggregates.sum_of_decimals;
FUNCTION sum(x real|double) RETURNS x AS @sum($x);
FUNCTION sum(x interval_day) RETURNS x AS trino_milliseconds(@sum(epoch_ms($x)));
FUNCTION sum(x interval_month) RETURNS x AS to_months(CAST(@sum(12 * year($x) + month($x)) AS INTEGER));
FUNCTION avg(x whole) RETURNS double AS @avg($x);
FUNCTION avg(x decimal) BUILT BY @aggregates.average_of_decimals;
FUNCTION avg(x real|double) RETURNS x AS @avg($x);
FUNCTION avg(x interval_day) RETURNS x AS trino_milliseconds(floor(@avg(epoch_ms($x)) + 0.5));
FUNCTION avg(x interval_month) RETURNS x AS to_months(CAST(floor(@avg(12 * year($x) + month($x)) + 0.5) AS INTEGER));

-- NaN is DuckDB's largest number, but Trino's last choice for both min and max. So max is the min of the negatives.
FUNCTION min(x T) RETURNS T AS @min($x);
FUNCTION max(x unknown|whole|decimal) RETURNS x AS @max($x);
FUNCTION max(x real|double) RETURNS x AS -@min(-$x);
FUNCTION max(x T) RETURNS T AS @max($x);
FUNCTION min(x T, n bigint) RETURNS array(T) AS @min($x, trino_top($n));
FUNCTION max(x T, n bigint) BUILT BY @aggregates.largest;
FUNCTION min_by(x T, key K) RETURNS T AS @arg_min_null($x, $key);
FUNCTION max_by(x T, key unknown|whole|decimal) RETURNS T AS @arg_max_null($x, $key);
FUNCTION max_by(x T, key real|double) RETURNS T AS @arg_min_null($x, -$key);
FUNCTION max_by(x T, key K) RETURNS T AS @arg_max_null($x, $key);
FUNCTION min_by(x T, key K, n bigint) RETURNS array(T)
    AS @arg_min_nulls_last($x, $key, trino_top($n)) FILTER ($key IS NOT NULL);
FUNCTION max_by(x T, key unknown|whole|decimal, n bigint) RETURNS array(T)
    AS @arg_max_nulls_last($x, $key, trino_top($n)) FILTER ($key IS NOT NULL);
FUNCTION max_by(x T, key real|double, n bigint) RETURNS array(T)
    AS @arg_min_nulls_last($x, -$key, trino_top($n)) FILTER ($key IS NOT NULL);
FUNCTION max_by(x T, key K, n bigint) RETURNS array(T)
    AS @arg_max_nulls_last($x, $key, trino_top($n)) FILTER ($key IS NOT NULL);
MACRO trino_top(n) AS CASE WHEN n NOT BETWEEN 1 AND 10000 THEN trino_fail('n must be from 1 to 10000') ELSE n END;

FUNCTION listagg(text varchar, separator varchar) RETURNS varchar AS trino_listagg(@string_agg($text, $separator));
MACRO trino_listagg(text) AS CASE
    WHEN strlen(text) > 1048576
    THEN trino_fail('listagg gives over 1048576 bytes, and does not truncate here: use array_join(array_agg(x))')
    ELSE text END;

FUNCTION reduce_agg(x T, start S, step function(S, T, S), combine function(S, S, S)) RETURNS S
    AS list_reduce(@list($x) FILTER ($x IS NOT NULL), lambda _state, _item: $step(_state, _item), $start);

FUNCTION histogram(x T) RETURNS map(T, bigint) AS @histogram($x);
FUNCTION map_agg(key K, item V) RETURNS map(K, V)
    AS trino_map_of_firsts(@list({'key': $key, 'value': $item}) FILTER ($key IS NOT NULL));
FUNCTION map_union(entries map(K, V)) RETURNS map(K, V)
    AS trino_map_of_firsts(flatten(@list(map_entries($entries)) FILTER (cardinality($entries) > 0)));
FUNCTION multimap_agg(key K, item V) RETURNS map(K, array(V))
    AS map_from_entries(list_transform(
        trino_by_key(@list({'key': $key, 'value': $item}) FILTER ($key IS NOT NULL)),
        lambda _same: row(_same[1].key, list_transform(_same, lambda _entry: _entry['value']))
    ));
MACRO trino_map_of_firsts(entries) AS map_from_entries(list_transform(trino_by_key(entries), lambda __same: __same[1]));
-- A list for each key, of its entries in the order in which they came. Searching for them would take quadratic time.
MACRO trino_by_key(entries) AS list_transform([entries], lambda __all: list_transform(
    trino_runs(list_sort(list_transform(__all, lambda __entry, __n: row(__entry.key, __n)))),
    lambda __places: list_select(__all, __places)
))[1];
-- From sorted pairs of a key and a place, the places of each key.
MACRO trino_runs(pairs) AS list_transform([pairs], lambda __pairs: list_transform(
    [list_filter(range(1, len(__pairs) + 1), lambda __n: __n = 1 OR __pairs[__n][1] <> __pairs[__n - 1][1])],
    lambda __starts: list_transform(__starts, lambda __start, __n: list_transform(
        range(__start, coalesce(__starts[__n + 1], len(__pairs) + 1)), lambda __m: __pairs[__m][2]
    ))
)[1])[1];

FUNCTION stddev|stddev_samp(x double) RETURNS double AS @stddev_samp($x);
FUNCTION stddev_pop(x double) RETURNS double AS @stddev_pop($x);
FUNCTION variance|var_samp(x double) RETURNS double AS @var_samp($x);
FUNCTION var_pop(x double) RETURNS double AS @var_pop($x);
FUNCTION geometric_mean(x whole) RETURNS double AS exp(@avg(ln($x)));
FUNCTION geometric_mean(x real|double) RETURNS x AS exp(@avg(ln(CAST($x AS DOUBLE))));
FUNCTION skewness(x double) BUILT BY @aggregates.skewness;
FUNCTION kurtosis(x double) BUILT BY @aggregates.kurtosis;
-- DuckDB's own skewness and kurtosis add up plain powers, which is inexact for large numbers that lie close together.
FUNCTION "central moment"(numbers array(double), power integer) RETURNS double AS list_transform(
    [list_avg($numbers)], lambda _mean: list_avg(list_transform($numbers, lambda _x: pow(_x - _mean, $power))))[1];

FUNCTION covar_pop(y N: real|double, x N) RETURNS N AS @covar_pop($y, $x);
FUNCTION covar_samp(y N: real|double, x N) RETURNS N AS @covar_samp($y, $x);
FUNCTION corr(y N: real|double, x N) RETURNS N AS trino_if_finite(@corr($y, $x));
FUNCTION regr_slope(y N: real|double, x N) RETURNS N AS trino_if_finite(@regr_slope($y, $x));
FUNCTION regr_intercept(y N: real|double, x N) RETURNS N AS trino_if_finite(@regr_intercept($y, $x));
MACRO trino_if_finite(x) AS CASE WHEN isfinite(x) THEN x END;
