-- Mathematical functions and operators.
-- functions: abs cbrt ceil ceiling degrees e exp floor ln log log2 log10 mod pi pow power radians round sign sqrt
-- functions: truncate width_bucket rand random acos asin atan atan2 cos cosh sin sinh tan tanh infinity is_finite
-- functions: is_infinite is_nan nan from_base to_base cosine_similarity wilson_interval_lower wilson_interval_upper
-- functions: beta_cdf inverse_beta_cdf inverse_normal_cdf normal_cdf

<<7 ;; 2147483647 ;; 9223372036854775807 ;; 9.99 ;; real '1.5' ;; NULL>> + <<1 ;; 0.015 ;; 1e0>>
<<7 ;; -2147483648 ;; tinyint '-128' ;; 0.1>> - <<tinyint '1' ;; 99.95 ;; 0.5e0>>
<<65536 ;; 4294967296 ;; -1.25 ;; 1e308>> * <<65536 ;; 4294967296 ;; 0.10 ;; cast(NULL as bigint)>>
<<7 ;; -7 ;; bigint '2' ;; 1.00 ;; -2.5 ;; 1e0 ;; cast(NULL as integer)>> / <<2 ;; 0 ;; 3.0 ;; -0.07 ;; 0e0>>
<<-2147483648 ;; -9223372036854775808>> / <<-1>>
<<1.0 ;; 0.5 ;; -0.5 ;; 0.0>> / <<0.0 ;; 2 ;; -10>>
<<real '1'>> / <<3 ;; real '0'>>
<<7 ;; -7 ;; 7.25 ;; -7.5e0>> % <<2 ;; -2 ;; 0 ;; 0.4>>
mod(<<-7 ;; bigint '7' ;; 7.5 ;; real '7.5' ;; infinity()>>, <<3 ;; cast(NULL as integer)>>)
<<decimal '99999999999999999999999999999999999999' ;; 9999999999999999.99 ;; 1234567890123456789012345678.9012345678>> + <<1 ;; 0.01>>
<<9999999999999999.99 ;; 99999999999999999999.5 ;; 0.0000000000000000001>> * <<9999999999999999.99 ;; 99999999999999999999.5>>
<<decimal '99999999999999999999999999999999999999' ;; cast(200 as decimal(38,18)) ;; cast(2 as decimal(38,18)) ;; cast(-10 as decimal(38,2)) ;; cast(NULL as decimal(38,2))>> / <<7 ;; cast(3 as decimal(38,18)) ;; 0>>
<<cast(2 as decimal(38,30))>> / <<3 ;; 0.3>>
<<decimal '12345678901234567890123456789012345678'>> % <<7>>
<<bigint '1'>> * 100.0 / <<bigint '3' ;; nullif(0, 0)>>
<<1.5>> * NULL
- <<5 ;; -2147483648 ;; 1.5 ;; 0e0 ;; real '2'>>
+<<5>> - -2 * 3 % 4
try(<<1 ;; 1.0 ;; cast(200 as decimal(38,18))>> / <<0>>)
nan() = <<nan()>>  -- differs: comparing NaN

abs(<<-5 ;; -2147483648 ;; -9223372036854775808 ;; tinyint '-3' ;; -1.50 ;; -0e0 ;; real '-2' ;; -infinity() ;; cast(NULL as double)>>)
sign(<<-5 ;; bigint '0' ;; 0.01 ;; -2e0 ;; nan() ;; real '3' ;; cast(NULL as double)>>)
row(ceil(<<5 ;; 9.01 ;; -0.5 ;; decimal '7' ;; -1.5e0 ;; real '1.1' ;; nan() ;; cast(NULL as double)>>), ceiling(1.5))
floor(<<bigint '5' ;; 9.99 ;; -9.01 ;; -0.5 ;; -1.5e0 ;; 1e300 ;; real '1.9' ;; 12345678901234567890.5>>)
round(<<5 ;; 9.5 ;; -0.5 ;; 0.49 ;; 2.5e0 ;; -2.5e0 ;; 0.49999999999999994e0 ;; 1e300 ;; nan() ;; real '2.5' ;; cast(NULL as double)>>)
round(<<155 ;; -9223372036854775807 ;; 99.995 ;; -0.55 ;; 1.005e0 ;; -1234.565e0 ;; real '1.255'>>, <<2 ;; 0 ;; -1 ;; 20>>)
round(<<155 ;; 1.55 ;; 1.55e0>>, <<cast(NULL as integer) ;; -5 ;; -19>>)
round(<<infinity() ;; 1e308 ;; cast(NULL as double) ;; cast(NULL as decimal(5,3)) ;; 12345678901234567890.125>>, 2)
cast(round(<<123456e0 ;; 2.675e0 ;; 0.285e0>>, <<-5 ;; 2>>) as varchar)
truncate(<<5 ;; -9.99 ;; 0.9 ;; -1.9e0 ;; real '1.9' ;; nan()>>)
truncate(<<155 ;; -99.995 ;; 0.55>>, <<2 ;; 0 ;; -1 ;; -5 ;; 9>>)

array[e(), pi(), infinity(), nan()]
transform(array[1, nan(), -infinity(), NULL], x -> array[is_finite(x), is_infinite(x), is_nan(x)])
array[is_nan(<<1 ;; 1.5 ;; real 'NaN'>>), is_finite(<<2>>)]
transform(array[0, 1, -1, 0.5, 8, 1000, infinity(), nan(), NULL], x -> array[sqrt(x), cbrt(x), exp(x), ln(x), log2(x), log10(x), degrees(x), radians(x)])
transform(array[0, 1, -1, 0.5, 8, 1000, infinity(), nan(), NULL], x -> array[sin(x), cos(x), tan(x), asin(x), acos(x), atan(x), sinh(x), cosh(x), tanh(x)])
cast(cbrt(<<27 ;; -1000>>) as varchar)
array[sqrt(<<4 ;; -1 ;; 2.25>>), ln(<<0 ;; -1>>)]
array[floor(log10(<<1000>>)), floor(log2(<<8>>)), floor(log(10, <<1000>>))]
pow(<<2 ;; 0 ;; -8 ;; 1>>, <<10 ;; -1 ;; 0.5 ;; nan() ;; infinity()>>)
power(<<1.5 ;; cast(NULL as double)>>, <<0 ;; 2>>)
log(<<2 ;; 1 ;; 0 ;; -2>>, <<8 ;; 1>>)
atan2(<<1 ;; 0>>, <<-1 ;; 0>>)

array[rand() < 1, random() >= 0]
random(<<1 ;; bigint '1' ;; 0 ;; cast(NULL as integer)>>)
rand(<<5 ;; 6 ;; cast(NULL as integer)>>, <<6 ;; bigint '6'>>)
SELECT min(random(3)), max(random(3)), min(random(-2, 2)), max(random(-2, 2)), count(DISTINCT random(4)) FROM UNNEST(sequence(1, 1000))

to_base(<<0 ;; 255 ;; -1 ;; -255 ;; -9223372036854775807 ;; cast(NULL as bigint)>>, <<2 ;; 36 ;; 1>>)
from_base(<<'ff' ;; '-Z' ;; '+10' ;; '' ;; '0x1' ;; ' 1' ;; '1_0' ;; '-8000000000000000' ;; '8000000000000000' ;; cast(NULL as varchar)>>, <<16 ;; 36>>)
from_base('1', <<1 ;; 37>>)
width_bucket(5, 0, 10, 5)
width_bucket(<<-1 ;; 0 ;; 3.99 ;; 10 ;; infinity() ;; nan() ;; cast(NULL as double)>>, 0, 10, <<5 ;; 0>>)
width_bucket(<<-1 ;; 0 ;; 4 ;; 10>>, <<10 ;; 0 ;; infinity()>>, 0, 5)
width_bucket(<<0 ;; 1 ;; 7.5 ;; 100 ;; nan() ;; cast(NULL as double)>>, <<array[1, 5, 10] ;; cast(array[] as array(double)) ;; cast(NULL as array(double))>>)
width_bucket(3, <<array[5, 1] ;; array[1, 3, 3] ;; array[1, infinity()]>>)
cosine_similarity(<<map(array['a', 'b'], array[1.0, 2.0]) ;; map(array['z'], array[1e0]) ;; map(array['a'], array[0e0]) ;; map(array['a'], array[cast(NULL as double)])>>, map(array['a', 'c'], array[3e0, 4e0]))
normal_cdf(1, <<2 ;; 0>>, <<1.96 ;; nan() ;; -infinity() ;; cast(NULL as double)>>)
inverse_normal_cdf(1, <<2 ;; 0>>, <<0.975 ;; 0 ;; 1>>)
beta_cdf(<<2 ;; 0>>, 3.5, <<0 ;; 0.3 ;; 1 ;; 1.1>>)
round(inverse_beta_cdf(<<2 ;; -1>>, 3.5, <<0 ;; 0.3 ;; 1 ;; 1.1>>), 6)
wilson_interval_lower(<<3 ;; 11 ;; -1 ;; cast(NULL as bigint)>>, <<10 ;; 0>>, 1.96)
wilson_interval_upper(<<0 ;; 3>>, 10, <<1.96 ;; 0 ;; -1>>)

SELECT count(*) * 1.0 / 7, round(100.0 * count_if(x > 1) / count(*), 2), round(sum(x) / count(*), 2), sum(d) / sum(d * d), round(avg(d), 1), sum(d) - min(d) + 0.5, abs(-sum(d)) % 2, floor(max(d)), sign(sum(x)), pow(sum(x), 2) FROM (VALUES (1e0, 1.25), (2.5e0, 3.10), (4e0, NULL)) t(x, d)
SELECT d / 2 * 1.5, round(d * 1.0 / (SELECT 3), 1), d / sum(d) OVER () FROM (VALUES 1.25, 3.10, 3.10) t(d) GROUP BY d

-- Several functions together, as in tasks.
round(cast(<<17>> as double) / <<3>>, 2)
round(<<17>> * 100.0 / <<23>>, 2)
cast(<<17>> as decimal(10,2)) / cast(<<3>> as decimal(10,2))
cast(<<17>> as decimal(18,4)) / nullif(<<3>>, 0) * 100
concat(cast(round(<<0.12345e0>> * 100, 1) as varchar), '%')
cast(cast(<<12.5e0>> as decimal(10,2)) as varchar) || '%'
floor(<<1234.5e0>> / 100) * 100
ceil(<<7>> / 2.0)
cast(floor(<<1700000000123>> / 1000) as bigint)
coalesce(try_cast(<<'12.5'>> as double), 0) + 1
coalesce(try_cast(<<'abc'>> as decimal(10,2)), 0)
cast(cast(<<'12.7'>> as double) as integer)
if(<<3>> % 2 = 1, 0.5, 1) * 3
greatest(<<1.5>>, 2) / 3
cast(power(<<2>>, 53) as bigint) + 1
round(<<1234.5678>>, -2)
round(<<1e15>> / 3, 2)
<<0.1>> + 0.2 = 0.3
cast(<<100000000e0>> as varchar)
cast(<<1e0>> / 3 as real)
cast(<<0.07e0>> * 100 as bigint)
cast(<<0e0>> as decimal(38,37))
cast(cast(<<0.123456789012345678>> as double) as varchar)
cast(<<'1e-3'>> as decimal(10,5))
transform(<<array[1, 2, 3]>>, x -> round(x / 3.0, 1))
transform(<<array[1e0, 250]>>, x -> cast(x as varchar))
bitwise_and(bitwise_right_shift(<<1023>>, 3), 7)
6371 * 2 * asin(sqrt(pow(sin(radians(<<10.5>>) / 2), 2) + cos(radians(1)) * pow(sin(radians(3) / 2), 2)))
cast(degrees(<<1.1e0>>) as varchar)
width_bucket(<<35>>, array[0, 18, 35, 60])
truncate(<<12.789>>, 1) * 2
<<tinyint '100'>> + 100
<<9223372036854775807>> * 1.0
cast(<<5>> as decimal(38,10)) * cast(<<2.5>> as decimal(38,10))
cast(<<0.5>> as decimal(38,37)) + 1
round(cast(<<9.555>> as decimal(38,3)), 2)
is_nan(<<0e0>> / 0)
coalesce(NULL + 1, NULL * 2.5, sqrt(NULL), 7)
cast(cast(<<0.1>> as real) as varchar)
