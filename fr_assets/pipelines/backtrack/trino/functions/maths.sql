-- Mathematical functions and operators. Integers widen to decimals and those to reals, so each comes in that order.

FUNCTION "+"(a N: whole, b N) RETURNS N AS $a + $b;
FUNCTION "+"(a decimal, b decimal) BUILT BY decimals.add;
FUNCTION "+"(a N: real|double, b N) RETURNS N AS $a + $b;
FUNCTION "-"(a N: whole, b N) RETURNS N AS $a - $b;
FUNCTION "-"(a decimal, b decimal) BUILT BY decimals.subtract;
FUNCTION "-"(a N: real|double, b N) RETURNS N AS $a - $b;
FUNCTION "*"(a N: whole, b N) RETURNS N AS $a * $b;
FUNCTION "*"(a decimal, b decimal) BUILT BY decimals.multiply;
FUNCTION "*"(a N: real|double, b N) RETURNS N AS $a * $b;
FUNCTION "/"(a N: whole, b N) RETURNS N AS $a // $b;
FUNCTION "/"(a decimal, b decimal) BUILT BY decimals.divide;
FUNCTION "/"(a N: real|double, b N) RETURNS N AS $a / $b;
FUNCTION "%"|mod(a N: whole, b N) RETURNS N AS $a % $b;
FUNCTION "%"|mod(a decimal, b decimal) BUILT BY decimals.remainder;
FUNCTION "%"|mod(a N: real|double, b N) RETURNS N AS $a % $b;
FUNCTION negate(x whole|decimal|real|double) RETURNS x AS -$x;

FUNCTION "decimal literal"(text varchar constant) BUILT BY decimals.from_literal;
FUNCTION "long division"(a decimal, b decimal, scale integer) RETURNS varchar CALLS decimals.long_division;
FUNCTION "decimal to places"(x decimal, places integer, rounding varchar) RETURNS varchar CALLS decimals.to_places;

FUNCTION abs(x whole|decimal|real|double) RETURNS x AS abs($x);
FUNCTION sign(x whole) RETURNS x AS sign($x);
FUNCTION sign(x decimal) RETURNS decimal(1,0) AS sign($x);
FUNCTION sign(x real|double) RETURNS x AS CASE WHEN isnan($x) OR $x = 0 THEN $x ELSE sign($x) END;

FUNCTION ceil|ceiling|floor|round(x whole) RETURNS x AS $x;
FUNCTION ceil|ceiling(x decimal) BUILT BY decimals.ceiling;
FUNCTION ceil|ceiling(x real|double) RETURNS x AS ceil($x);
FUNCTION floor(x decimal) BUILT BY decimals.floor;
FUNCTION floor(x real|double) RETURNS x AS floor($x);
FUNCTION round(x decimal) BUILT BY decimals.round_to_whole;
FUNCTION round(x real|double) RETURNS x AS round($x);
FUNCTION round(x whole, places integer) RETURNS x
    AS CASE WHEN $places < -18 AND $x IS NOT NULL THEN trino_fail('numerical overflow in round')
    ELSE round($x, $places) END;
FUNCTION round(x decimal, places integer) BUILT BY decimals.round_to_places;
-- As Trino computes it: 2.675e0 goes up, though the double lies just below that half.
FUNCTION round(x real|double, places integer) RETURNS x
    AS CASE WHEN isinf($x * pow(10, $places)) THEN $x ELSE round($x * pow(10, $places)) / pow(10, $places) END;
FUNCTION truncate(x decimal) BUILT BY decimals.truncate_to_whole;
FUNCTION truncate(x real|double) RETURNS x AS trunc($x);
FUNCTION truncate(x decimal, places integer) BUILT BY decimals.truncate_to_places;

FUNCTION e() RETURNS double AS exp(1);
FUNCTION pi() RETURNS double AS pi();
FUNCTION infinity() RETURNS double AS 'inf';
FUNCTION nan() RETURNS double AS 'nan';
FUNCTION is_finite(x double) RETURNS boolean AS isfinite($x);
FUNCTION is_infinite(x double) RETURNS boolean AS isinf($x);
FUNCTION is_nan(x double) RETURNS boolean AS isnan($x);

FUNCTION sqrt(x double) RETURNS double AS sqrt($x);
-- The C library's root of 27 is not quite 3.
FUNCTION cbrt(x double) RETURNS double
    AS CASE WHEN pow(round(cbrt($x)), 3) = $x THEN round(cbrt($x)) ELSE cbrt($x) END;
FUNCTION exp(x double) RETURNS double AS exp($x);
FUNCTION pow|power(x double, exponent double) RETURNS double
    AS CASE WHEN NOT isfinite($exponent) AND abs($x) = 1 THEN 'nan' ELSE pow($x, $exponent) END;
FUNCTION ln(x double) RETURNS double AS ln($x);
FUNCTION log(base double, x double) RETURNS double AS ln($x) / ln($base);
FUNCTION log2(x double) RETURNS double AS ln($x) / ln(2);
FUNCTION log10(x double) RETURNS double AS log10($x);

FUNCTION degrees(x double) RETURNS double AS degrees($x);
FUNCTION radians(x double) RETURNS double AS radians($x);
FUNCTION sin(x double) RETURNS double AS sin($x);
FUNCTION cos(x double) RETURNS double AS cos($x);
FUNCTION tan(x double) RETURNS double AS tan($x);
FUNCTION asin(x double) RETURNS double AS asin($x);
FUNCTION acos(x double) RETURNS double AS acos($x);
FUNCTION atan(x double) RETURNS double AS atan($x);
FUNCTION atan2(y double, x double) RETURNS double AS atan2($y, $x);
FUNCTION sinh(x double) RETURNS double AS sinh($x);
FUNCTION cosh(x double) RETURNS double AS cosh($x);
FUNCTION tanh(x double) RETURNS double AS tanh($x);

FUNCTION rand|random() RETURNS double AS random();
FUNCTION rand|random(stop whole) RETURNS stop
    AS CASE WHEN $stop <= 0 THEN trino_fail('bound must be positive') ELSE floor(random() * $stop) END;
FUNCTION rand|random(start N: whole, stop N) RETURNS N
    AS CASE WHEN $start >= $stop THEN trino_fail('start value must be less than stop value')
    ELSE $start + CAST(floor(random() * (CAST($stop AS HUGEINT) - $start)) AS HUGEINT) END;

FUNCTION to_base(x bigint, radix bigint) RETURNS varchar AS CASE
    WHEN $x IS NULL THEN NULL
    WHEN $radix NOT BETWEEN 2 AND 36 THEN trino_fail('Radix must be between 2 and 36')
    ELSE if($x < 0, '-', '') || lower(to_base(abs($x), CAST($radix AS INTEGER))) END;
FUNCTION from_base(text varchar, radix bigint) RETURNS bigint CALLS maths.from_base;

FUNCTION width_bucket(x double, bound1 double, bound2 double, n bigint) RETURNS bigint AS CASE
    WHEN $x + $bound1 + $bound2 + $n IS NULL THEN NULL
    WHEN $n <= 0 THEN trino_fail('bucketCount must be greater than 0')
    WHEN isnan($x) THEN trino_fail('operand must not be NaN')
    WHEN NOT (isfinite($bound1) AND isfinite($bound2)) THEN trino_fail('bounds must be finite')
    WHEN $bound1 = $bound2 THEN trino_fail('bounds cannot equal each other')
    WHEN $bound1 < $bound2 THEN trino_bucket($x, $bound1, $bound2, $n)
    ELSE $n - trino_bucket($x, $bound2, $bound1, $n) + 1 END;
MACRO trino_bucket(x, low, high, n)
    AS CASE WHEN x < low THEN 0 WHEN x >= high THEN n + 1
    ELSE CAST(floor(n * (x - low) / (high - low) + 1) AS BIGINT) END;
FUNCTION width_bucket(x double, bins array(double)) RETURNS bigint AS CASE
    WHEN $x IS NULL OR $bins IS NULL THEN NULL
    WHEN len($bins) = 0 THEN trino_fail('Bins cannot be an empty array')
    WHEN isnan($x) THEN trino_fail('Operand cannot be NaN')
    WHEN NOT isfinite(list_sum($bins)) THEN trino_fail('Bin values must be finite')
    WHEN $bins <> list_sort($bins) THEN trino_fail('Bin values are not sorted in ascending order')
    ELSE len(list_filter($bins, lambda _bin: coalesce(_bin, 0) <= $x)) END;

FUNCTION cosine_similarity(a map(varchar, double), b map(varchar, double)) RETURNS double CALLS maths.cosine_similarity;
FUNCTION normal_cdf(mean double, deviation double, x double) RETURNS double CALLS maths.normal_cdf;
FUNCTION inverse_normal_cdf(mean double, deviation double, p double) RETURNS double CALLS maths.inverse_normal_cdf;
FUNCTION beta_cdf(a double, b double, x double) RETURNS double CALLS maths.beta_cdf;
FUNCTION inverse_beta_cdf(a double, b double, p double) RETURNS double CALLS maths.inverse_beta_cdf;

FUNCTION wilson_interval_lower(successes bigint, trials bigint, z double) RETURNS double
    AS trino_wilson($successes, $trials, $z, -1);
FUNCTION wilson_interval_upper(successes bigint, trials bigint, z double) RETURNS double
    AS trino_wilson($successes, $trials, $z, 1);
MACRO trino_wilson(k, n, z, side) AS CASE
    WHEN z + k + n IS NULL THEN NULL
    WHEN n <= 0 OR k NOT BETWEEN 0 AND n OR z < 0 OR isnan(z)
    THEN trino_fail('a Wilson interval needs trials, successes between 0 and their number, and a z of 0 or more')
    ELSE (k / n + z * z / (2e0 * n) + side * z * sqrt(k / n * (1 - k / n) / n + z * z / (4e0 * n * n)))
        / (1 + z * z / n) END;
