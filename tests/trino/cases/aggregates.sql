-- Aggregate functions. Each query is tried on some values, on NULLs alone, and on no rows.
-- functions: any_value arbitrary array_agg avg bool_and bool_or checksum count count_if every geometric_mean listagg
-- functions: max max_by min min_by sum bitwise_and_agg bitwise_or_agg histogram map_agg map_union multimap_agg
-- functions: approx_distinct approx_most_frequent approx_percentile approx_set merge numeric_histogram qdigest_agg
-- functions: tdigest_agg corr covar_pop covar_samp kurtosis regr_intercept regr_slope skewness stddev stddev_pop
-- functions: stddev_samp variance var_pop var_samp reduce_agg

SELECT count(*), count(), count(x), count(DISTINCT x), count_if(x > 1), sum(x), sum(DISTINCT x), avg(x), avg(DISTINCT x), min(x), max(x), min(x, 2), max(x, 2), geometric_mean(x), approx_distinct(x), approx_distinct(x, 0.01) FROM (SELECT cast(v as <<integer ;; double ;; real ;; decimal(5,2)>>) x FROM (VALUES 1, 2, 2, 6.5, NULL) t(v)) WHERE <<true ;; x IS NULL ;; false>>
SELECT min(x), max(x), min(x, 5), max(x, 1), count(DISTINCT x), approx_distinct(x), array_agg(x ORDER BY x DESC), array_agg(DISTINCT x ORDER BY x), max_by(1, x), min_by(x, x, 2) FROM (VALUES <<'a', 'B', 'é', '', 'a' ;; true, false ;; date '2024-02-29', date '1969-12-31' ;; timestamp '2024-01-01 10:00:00.123', timestamp '2024-01-01 10:00:00' ;; array[1, 2], array[1], array[2] ;; timestamp '2024-01-01 10:00:00 +08:00', timestamp '2024-01-01 03:00:00 UTC'>>, NULL) t(x)
SELECT max(x), min(x), max(x, 2), min(x, 2), max_by(n, x), min_by(n, x), max_by(n, x, 2), sum(x), avg(x), stddev(x), count(DISTINCT x), corr(x, n) FROM (VALUES (1, 1e0), (2, <<nan() ;; infinity()>>), (3, -2e0)) t(n, x)
SELECT max(x), min(x) FROM (VALUES nan()) t(x)
SELECT max(NULL), min(NULL), count(NULL), array_agg(NULL), arbitrary(NULL), approx_distinct(NULL), max_by(1, NULL), count_if(NULL), bool_or(NULL)
SELECT sum(x) FROM (VALUES <<9223372036854775807 ;; 2147483647 ;; decimal '99999999999999999999999999999999999999'>>, 1) t(x)
SELECT avg(x), sum(x) FROM (VALUES <<0.01, 0.02 ;; -0.01, -0.02 ;; 0.1, 0.1, 0.2 ;; cast(1000 as decimal(38,20)), 1, 1 ;; 9223372036854775807, -1>>) t(x)
SELECT sum(x), avg(x), max(x) FROM (VALUES <<interval '1' day, interval '13' hour, interval '0.001' second ;; interval '-1' day, interval '0.001' second ;; interval '1' year, interval '3' month>>, NULL) t(x)
SELECT max(x, <<0 ;; 10001>>) FROM (VALUES 1) t(x)
SELECT approx_distinct(x, 0.5) FROM (VALUES 1) t(x)
SELECT any_value(x), arbitrary(x), bool_and(x > 1), every(x > 9), bool_or(x > 1), array_agg(x ORDER BY x) FROM (VALUES NULL, 5, 5) t(x) WHERE <<true ;; x IS NULL ;; false>>
SELECT bitwise_and_agg(x), bitwise_or_agg(x) FROM (VALUES 12, -3, NULL) t(x) WHERE <<true ;; x IS NULL ;; false>>
SELECT k, count(*) FILTER (WHERE x > 1), count_if(x < 3) FILTER (WHERE x > 1), sum(x * 1.5) FILTER (WHERE x > 1), avg(x * 1.5) FILTER (WHERE x > 1), array_agg(x ORDER BY -x NULLS FIRST) FILTER (WHERE k = 'a'), approx_distinct(x) FILTER (WHERE x > 1), max_by(k, x, 2) FILTER (WHERE x > 1), map_agg(x, k) FILTER (WHERE x > 1), approx_percentile(x, 0.5) FILTER (WHERE x > 1), count(DISTINCT (k, x)) FROM (VALUES ('a', 1), ('a', 2), ('a', NULL), ('b', 1)) t(k, x) GROUP BY k

SELECT max_by(x, y), min_by(x, y), max_by(x, y, 2), min_by(x, y, 9), max_by(y, x), max_by(y, x, 2), max_by(row(x, y), y * 1e0) FROM (VALUES (NULL, 3), ('a', 2), ('b', NULL), (NULL, 1)) t(x, y) WHERE <<true ;; y IS NULL ;; false>>
(select max_by(x,y) from (values (cast(NULL as varchar),2),('a',1)) t(x,y))
(select min_by(x,y) from (values (cast(NULL as varchar),1),('a',2)) t(x,y))
(select count_if(x) from (values cast(NULL as boolean)) t(x))
(select count_if(x>1) from (values 1) t(x) where false)
(select approx_percentile(x,0.5) from (values 1,2,3,100) t(x))

SELECT listagg(x, ', ') WITHIN GROUP (ORDER BY x DESC), listagg(x) WITHIN GROUP (ORDER BY n, x), listagg(DISTINCT x, '|') WITHIN GROUP (ORDER BY x), listagg(x, ',' ON OVERFLOW ERROR) WITHIN GROUP (ORDER BY n), listagg(x, ',' ON OVERFLOW TRUNCATE '…' WITH COUNT) WITHIN GROUP (ORDER BY n) FROM (VALUES (1, 'é'), (2, ''), (3, NULL), (4, 'a'), (5, 'a')) t(n, x) WHERE <<true ;; x IS NULL ;; false>>
SELECT length(listagg(rpad('', 1000, 'x')) WITHIN GROUP (ORDER BY n)) FROM UNNEST(sequence(1, <<1000 ;; 1100>>)) t(n)
SELECT length(listagg(rpad('', 1000, 'x'), ',' ON OVERFLOW TRUNCATE WITHOUT COUNT) WITHIN GROUP (ORDER BY n)) FROM UNNEST(sequence(1, 1100)) t(n)  -- refused: listagg
SELECT reduce_agg(x, 0, (s, v) -> s + v, (a, b) -> a + b), reduce_agg(x, 1e0, (s, v) -> s * v, (a, b) -> a * b), reduce_agg(x, false, (s, v) -> s OR v > 2, (a, b) -> a OR b) FROM (VALUES 2, 3, NULL) t(x) WHERE <<true ;; x IS NULL ;; false>>
SELECT histogram(k), histogram(v), histogram(v > 1), map_agg(k, v), map_agg(k, v ORDER BY v DESC), multimap_agg(k, v), multimap_agg(v, k ORDER BY k), approx_most_frequent(2, k, 10), approx_most_frequent(5, v, 10) FROM (VALUES ('b', 1), ('a', 2), ('b', 3), ('c', NULL), (NULL, 4), ('b', 1), ('a', 5)) t(k, v) WHERE <<true ;; k IS NULL ;; false>>
SELECT map_keys(map_agg(k, v ORDER BY v)) FROM (VALUES ('b', 1), ('a', 2), ('c', 3)) t(k, v)  -- differs: an order that the query leaves open
SELECT map_union(m) FROM (VALUES (1, map(array['a', 'b'], array[1, NULL])), (2, map(array['b', 'c'], array[3, 4])), (3, NULL), (4, map())) t(n, m) WHERE n > <<0 ;; 2 ;; 3 ;; 4>>
SELECT approx_most_frequent(<<1 ;; 0>>, x, 10) FROM (VALUES 1, 1, 2) t(x)
SELECT checksum(x), checksum(x * 1.5e0), checksum(cast(x as real)), checksum(x * 1.5), checksum(cast(x as varchar)), checksum(x > 1), checksum(array[x, 1]), checksum(row(x, 'é')), checksum(date '2024-01-01'), checksum(timestamp '2024-01-01 10:00:00.123'), checksum(x'00ff'), checksum(cast(x as tinyint)), checksum(cast(x as smallint)), checksum(cast(x as decimal(5,2))) FROM (VALUES smallint '1', smallint '-2', NULL) t(x) WHERE <<true ;; x IS NULL ;; false>>
SELECT checksum(row(true, 1.5, -2e0, real '-1', date '2024-01-01', timestamp '2024-01-01 10:00:00', array[-1]))
SELECT checksum(map(array[1], array[2]))  -- refused: checksum

SELECT stddev(x), stddev_samp(x), stddev_pop(x), variance(x), var_samp(x), var_pop(x), skewness(x), kurtosis(x), geometric_mean(x) FROM (VALUES <<1, 2, 4, 9, 30 ;; 1.5e0 ;; 0e0, 2 ;; -1, 2, 7 ;; 3, 3, 3, 3 ;; cast(NULL as double)>>, NULL) t(x)
SELECT round(skewness(x), 4), round(kurtosis(x), 4), round(stddev(x), 4) FROM (VALUES 1700000001, 1700000002, 1700000004, 1700000030) t(x)
SELECT corr(y, x), covar_pop(y, x), covar_samp(y, x), regr_slope(y, x), regr_intercept(y, x) FROM (VALUES <<(1e0, 2e0), (2, 5), (4, 6) ;; (1, 2), (2, 5), (4, 6) ;; (1e0, 2) ;; (1e0, 2), (1, 3) ;; (1e0, 2), (3, 2) ;; (NULL, 1e0)>>, (7, NULL)) t(y, x)

SELECT approx_percentile(x, 0), approx_percentile(x, 0.1), approx_percentile(x, 0.5), approx_percentile(x, 0.7), approx_percentile(x, 0.99), approx_percentile(x, 1), approx_percentile(x, array[0.9, 0.25, 0.5]) FROM (VALUES <<5 ;; 1, 2 ;; 3, 1, 2 ;; 1, 2, 3, 4, 5, 6, 7, 8, 9, 100 ;; 1.5e0, 2, 2, -7, 40 ;; real '1.5', 2 ;; 1.5, 2.25 ;; cast(NULL as double)>>, NULL) t(x)
SELECT approx_percentile(x, w, 0.05), approx_percentile(x, w, 0.3), approx_percentile(x, w, 0.5), approx_percentile(x, w, array[0.6, 0.15, 0.8, 0.95]) FROM (VALUES <<(1, 2), (10, 3), (100, 4) ;; (1e0, 5), (10, 1), (20, 1), (100, 7.5) ;; (-1, 2), (-2, 2) ;; (1e0, 1)>>, (NULL, 1), (3, NULL)) t(x, w)
SELECT p, approx_percentile(x, p) FROM (VALUES 1, 2, 3, 100) t(x), (VALUES 0.25, 0.5) u(p) GROUP BY p
SELECT approx_percentile(<<x, 1.5 ;; x, -0.1 ;; x, array[0.5, 2] ;; x, 0, 0.5 ;; x * nan(), 0.5>>) FROM (VALUES 1, 2) t(x)
SELECT approx_distinct(n), approx_percentile(n * n, 0.37), cardinality(approx_set(n)) FROM UNNEST(sequence(1, 10000)) t(n)  -- differs: approximate aggregates
SELECT numeric_histogram(3, x), numeric_histogram(10, x), numeric_histogram(2, x, 0.5) FROM (VALUES 1e0, 2, 2, 3, 10, 12, 50, NULL) t(x) WHERE <<x <> 3 ;; x IS NULL ;; false>>
SELECT numeric_histogram(<<2 ;; 1>>, x) FROM (VALUES 1, 2, 9) t(x)
SELECT cardinality(merge(s)), value_at_quantile(merge(d), 0.5), values_at_quantiles(merge(w), array[0.25, 0.75]), cardinality(empty_approx_set()), max(cardinality(s)) FROM (SELECT approx_set(x) s, tdigest_agg(x) d, tdigest_agg(x, 2) w FROM (VALUES (1, 1), (1, 2), (2, 2), (2, 7), (3, NULL)) t(k, x) WHERE <<true ;; x IS NULL>> GROUP BY k)
SELECT qdigest_agg(1) IS NULL  -- refused: qdigest_agg

SELECT u, round(sum(a) / count(DISTINCT d), 2), cast(sum(a) as decimal(18,2)), count(DISTINCT if(a > 1, d)), sum(CASE WHEN a > 1 THEN 1 ELSE 0 END) * 1.0 / count(1), max_by(d, a), array_join(array_agg(DISTINCT d ORDER BY d), ','), try(sum(a) / 0), try(count(*) / 0), try(avg(1.5)), cardinality(histogram(d)), element_at(map_agg(d, a), 'y'), approx_percentile(a, array[0.5, 0.9])[1], coalesce(stddev(a), 0), max(a) - min(a), transform(array_agg(a ORDER BY a), v -> v / 2), try(approx_distinct(d)) FROM (VALUES (1, 'x', 1e0), (1, 'y', 2.5e0), (2, 'x', 4e0)) t(u, d, a) GROUP BY u HAVING avg(a) > 0.5 AND approx_distinct(d) > 0 ORDER BY sum(a * 1.0) DESC
SELECT k, count(*), avg(d), sum(d) / 2, approx_distinct(d), map_agg(d, k) FROM (VALUES ('a', 1.5), ('b', 2.0)) t(k, d) GROUP BY ROLLUP (k)
SELECT array_agg(DISTINCT x * 1.5 ORDER BY x * 1.5), sum(DISTINCT x * 1.5), avg(DISTINCT x / 2.0), stddev(DISTINCT x), approx_percentile(DISTINCT x, 0.5), max(DISTINCT x, 2), map_agg(DISTINCT x, 1), multimap_agg(DISTINCT x, 1), count_if(DISTINCT x > 1), approx_most_frequent(DISTINCT 5, x, 10), skewness(DISTINCT x), listagg(DISTINCT cast(x as varchar), ',') WITHIN GROUP (ORDER BY cast(x as varchar)), max(x ORDER BY x), sum(x * 1e0 ORDER BY x) FROM (VALUES 1, 1, 1, 2, 7) t(x)
SELECT approx_percentile(x, 0.5), approx_percentile(x, 0.9), approx_percentile(x, 0.25) FROM UNNEST(sequence(1, <<20 ;; 30 ;; 50 ;; 100>>)) t(x)
