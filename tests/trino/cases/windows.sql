-- Window functions, frames, and aggregates over windows.
-- functions: cume_dist dense_rank ntile percent_rank rank row_number first_value last_value nth_value lead lag

SELECT x, rank() OVER w, dense_rank() OVER w, percent_rank() OVER w, cume_dist() OVER w FROM (VALUES 1, 2, 2, 5, NULL) t(x) WINDOW w AS (<<ORDER BY x ;; ORDER BY x DESC ;; ORDER BY x NULLS FIRST ;; PARTITION BY x % 2 ORDER BY x ;; PARTITION BY x>>)
SELECT x, row_number() OVER (ORDER BY x DESC), ntile(<<1 ;; 3 ;; 9 ;; 0 ;; cast(NULL as bigint)>>) OVER (ORDER BY x) FROM (VALUES 1, 2, 3, 5, NULL) t(x)
SELECT row_number() OVER (), count(*) OVER () FROM (VALUES 1, 1) t(x) WHERE <<true ;; false>>
SELECT n, lag(x) <<RESPECT NULLS ;; IGNORE NULLS>> OVER (ORDER BY n), lead(x) IGNORE NULLS OVER (ORDER BY n), lag(x, 2, 'z') IGNORE NULLS OVER (ORDER BY n), lead(x, 0) IGNORE NULLS OVER (ORDER BY n), lead(x) OVER (ORDER BY n) FROM (VALUES (1, NULL), (2, 'a'), (3, NULL), (4, 'b'), (5, 'c')) t(n, x)
SELECT n, lag(n, <<0 ;; 2 ;; n - 1 ;; 99 ;; -1 ;; cast(NULL as bigint)>>) OVER (ORDER BY n) FROM (VALUES 1, 2, 3) t(n)
SELECT n, lead(n, <<1 ;; -1 ;; cast(NULL as bigint)>>, <<0.5 ;; -n ;; NULL>>) OVER (ORDER BY n) FROM (VALUES 1, 2, 3) t(n)
SELECT n, first_value(x) OVER w, last_value(x) OVER w, nth_value(x, 2) OVER w, first_value(x) IGNORE NULLS OVER w, last_value(x) IGNORE NULLS OVER w, nth_value(x, 2) IGNORE NULLS OVER w FROM (VALUES (1, NULL), (2, 'a'), (3, NULL), (4, 'b')) t(n, x) WINDOW w AS (ORDER BY n << ;; ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING ;; ROWS BETWEEN 1 FOLLOWING AND 2 FOLLOWING>>)
SELECT n, nth_value(n, <<0 ;; n ;; 9 ;; cast(NULL as bigint)>>) OVER (ORDER BY n) FROM (VALUES 1, 2) t(n)
SELECT x, sum(x) OVER w, count(*) OVER w, array_agg(x) OVER w FROM (VALUES 1, 2, 4, 5, NULL) t(x) WINDOW w AS (ORDER BY x ROWS <<1 PRECEDING ;; CURRENT ROW ;; UNBOUNDED PRECEDING ;; BETWEEN 3 PRECEDING AND 2 PRECEDING ;; BETWEEN 1 PRECEDING AND 2 PRECEDING ;; BETWEEN coalesce(x, 0) / 2 PRECEDING AND UNBOUNDED FOLLOWING ;; -1 PRECEDING ;; x PRECEDING>>)
SELECT x, sum(x) OVER (ORDER BY x <<ASC ;; DESC>> <<RANGE ;; GROUPS>> <<UNBOUNDED PRECEDING ;; 1 PRECEDING ;; BETWEEN 1 FOLLOWING AND 2 FOLLOWING ;; BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING>>) FROM (VALUES 1, 2, 2, 4, 5, NULL) t(x)
SELECT x, count(*) OVER (ORDER BY x RANGE BETWEEN <<0.5 ;; 1 ;; 1.5e0>> PRECEDING AND 0.25 FOLLOWING) FROM (VALUES <<1, 2, 3 ;; 1.0, 1.5, 1.75 ;; 1e0, 1.5, 3>>) t(x)
SELECT d, count(*) OVER (ORDER BY d RANGE BETWEEN <<interval '1' day ;; interval '1' month>> PRECEDING AND CURRENT ROW) FROM (VALUES <<date '2024-02-29', date '2024-03-01', date '2024-03-31' ;; timestamp '2024-03-01 10:00:00', timestamp '2024-03-02 10:00:00', timestamp '2024-03-02 10:00:01' ;; from_unixtime(0), from_unixtime(86400), from_unixtime(86401)>>, NULL) t(d)
SELECT rank() OVER (ORDER BY d), count(*) OVER (PARTITION BY d) FROM (VALUES timestamp '2024-01-01 08:00:00 +08:00', timestamp '2024-01-01 00:00:00 UTC') t(d)
SELECT n, avg(d) OVER w, sum(d) OVER w, max(x) OVER w, min(x, 2) OVER w, max_by(n, x) OVER w, max_by(n, x, 2) OVER w, count_if(x > 1) OVER w, approx_distinct(x) OVER w, approx_percentile(x, 0.5) OVER w, approx_percentile(x, 2, 0.5) OVER w, stddev(x) OVER w, skewness(x) OVER w, map_agg(n, x) OVER w, histogram(n) OVER w, bool_or(x > 2) OVER w, checksum(n) OVER w FROM (VALUES (1, 1e0, 0.01), (2, 3e0, 0.02), (3, NULL, NULL), (4, 2.5e0, 1.00)) t(n, x, d) WINDOW w AS (<<ORDER BY n ;; PARTITION BY n % 2>>)
SELECT k, sum(x), sum(sum(x)) OVER (ORDER BY k), round(100.0 * count(*) / sum(count(*)) OVER (), 1), rank() OVER (ORDER BY avg(x * 1.0) DESC), sum(x) - lag(sum(x), 1, 0) OVER (ORDER BY k) FROM (VALUES ('a', 1), ('a', 2), ('b', 7)) t(k, x) GROUP BY k
SELECT x, sum(x) OVER (w ORDER BY x), sum(x) OVER (v ROWS 1 PRECEDING) FROM (VALUES 1, 2, 3, 5, 7) t(x) WINDOW w AS (PARTITION BY x % 2), v AS (w ORDER BY x DESC)
SELECT x FROM (VALUES 3, 1, 2) t(x) ORDER BY row_number() OVER (ORDER BY -x) LIMIT 1
