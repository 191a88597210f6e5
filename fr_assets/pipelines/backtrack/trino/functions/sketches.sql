-- The approximate aggregates. Here they use all the values, as Trino does only while there are few.

FUNCTION approx_distinct(x T) BUILT BY @sketches.count_distinct;
FUNCTION approx_distinct(x T, error double) BUILT BY @sketches.count_distinct_within;

FUNCTION approx_most_frequent(buckets bigint, x whole, capacity bigint) RETURNS map(bigint, bigint)
    AS trino_most_frequent(@histogram($x), @min($buckets));
FUNCTION approx_most_frequent(buckets bigint, x varchar, capacity bigint) RETURNS map(varchar, bigint)
    AS trino_most_frequent(@histogram($x), @min($buckets));
MACRO trino_most_frequent(counts, buckets) AS CASE
    WHEN buckets < 2 THEN trino_fail('approx_most_frequent bucket count must be greater than one')
    ELSE map_from_entries(list_select(map_entries(counts), list_grade_up(map_values(counts), 'DESC')[:buckets])) END;

FUNCTION approx_percentile(x whole|real|double, share double) BUILT BY @sketches.percentile;
FUNCTION approx_percentile(x whole|real|double, shares array(double)) BUILT BY @sketches.percentile;
FUNCTION approx_percentile(x whole|real|double, weight double, share double) BUILT BY @sketches.weighted_percentile;
FUNCTION approx_percentile(x whole|real|double, weight double, shares array(double))
    BUILT BY @sketches.weighted_percentile;
-- Trino takes the value at the share times the count, counted from 0. Nudged, DuckDB's rule gives the same one.
MACRO trino_share(share) AS CASE
    WHEN share BETWEEN 0 AND 1 THEN least(share + 1e-12, 1) ELSE trino_fail('Percentile must be between 0 and 1') END;
MACRO trino_finite(x) AS CASE WHEN NOT isfinite(x) THEN trino_fail('value must be finite') ELSE x END;

FUNCTION numeric_histogram(buckets bigint, x real|double) BUILT BY @sketches.histogram;
FUNCTION numeric_histogram(buckets bigint, x real|double, weight double) BUILT BY @sketches.weighted_histogram;
FUNCTION "merged buckets"(digest tdigest, buckets bigint) RETURNS map(double, double) CALLS sketches.merged_buckets;

FUNCTION approx_set(x whole|double|varchar) RETURNS hyperloglog
    AS list_distinct(@list($x) FILTER ($x IS NOT NULL));
FUNCTION empty_approx_set() RETURNS hyperloglog AS [];
FUNCTION cardinality(sketch hyperloglog) RETURNS bigint AS len($sketch);
FUNCTION merge(sketch hyperloglog) RETURNS hyperloglog
    AS list_distinct(flatten(@list($sketch) FILTER ($sketch IS NOT NULL)));

FUNCTION tdigest_agg(x double) RETURNS tdigest AS @list({'x': trino_finite($x), 'weight': 1}) FILTER ($x IS NOT NULL);
FUNCTION tdigest_agg(x double, weight double) RETURNS tdigest AS @list({'x': trino_finite($x), 'weight': CASE
    WHEN $weight < 1 THEN trino_fail('weight must be 1 or more') ELSE $weight END}) FILTER ($x + $weight IS NOT NULL);
FUNCTION merge(digest tdigest) RETURNS tdigest AS flatten(@list($digest) FILTER ($digest IS NOT NULL));
FUNCTION value_at_quantile(digest tdigest, share double) RETURNS double CALLS sketches.value_at;
FUNCTION values_at_quantiles(digest tdigest, shares array(double)) RETURNS array(double) CALLS sketches.values_at;

REFUSED qdigest_agg: use approx_percentile or tdigest_agg;
