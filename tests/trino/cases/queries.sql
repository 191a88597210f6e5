-- The shapes of a query: sources, joins, grouping, set operations, subqueries and order.

SELECT * FROM (VALUES (1, 'a'), (2.5, NULL)) t(n, s)
SELECT * FROM (VALUES 1, 2)
SELECT * FROM (VALUES ROW(1, 'a'), ROW(2, 'b')) t(n, s)
SELECT t.*, n + 1, "N" FROM (VALUES 1, 2) t(n)
SELECT * FROM (VALUES (1, 'a'), (2, 'b')) l(k, x) <<JOIN ;; LEFT JOIN ;; RIGHT JOIN ;; FULL JOIN>> (VALUES (2, 'c'), (3, 'd')) r(k, y) ON l.k = r.k
SELECT * FROM (VALUES ('a', 1), ('b', 2)) l(x, k) <<JOIN ;; FULL JOIN>> (VALUES ('c', 2), ('d', 3)) r(y, k) USING (k)
SELECT k / 2, x, y FROM (VALUES ('a', 1), ('b', 3)) l(x, k) LEFT JOIN (VALUES ('c', 3)) r(y, k) USING (k)
SELECT a, b FROM (VALUES 1, 2) l(a), (VALUES 3) r(b)
WITH a(n) AS (VALUES 1, 2), b AS (SELECT n * 2 AS m FROM a) SELECT a.n, b.m, c.n FROM a LEFT JOIN (b JOIN a c ON c.n = b.m) ON a.n = b.m
WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t WHERE n < 4) SELECT n, n / 2 FROM t
WITH t AS (SELECT 7 n) SELECT * FROM (WITH t AS (SELECT n / 2e0 n FROM t) SELECT n / 2 FROM t)
SELECT x FROM UNNEST(<<array[1, NULL] ;; array[] ;; cast(NULL as array(integer))>>) t(x)
SELECT * FROM UNNEST(array[1, 2], array['a']) WITH ORDINALITY t(x, y, n)
SELECT id, x, n FROM (VALUES (1, array[5, 6]), (2, array[]), (3, NULL)) t(id, xs) CROSS JOIN UNNEST(xs) WITH ORDINALITY u(x, n)
SELECT id, u.xs FROM (VALUES (1, array[5, 6]), (2, array[])) t(id, xs) LEFT JOIN UNNEST(t.xs) u(xs) ON true
SELECT id, x FROM (VALUES (1, array[5, 5]), (1, array[5, 5])) t(id, xs), UNNEST(xs) u(x)
SELECT * FROM UNNEST(array[row(1, 'a'), NULL]) t(n, s)
SELECT n, s FROM UNNEST(cast(array[row(1, 'a')] as array(row(n integer, s varchar))))
SELECT k, v FROM UNNEST(map(array['a', 'b'], array[1, 2])) t(k, v)
SELECT n, m FROM (VALUES 1, 2) t(n) CROSS JOIN LATERAL (SELECT n * 10 AS m) u
SELECT t.r.* FROM (SELECT cast(row(1, 'a') as row(n integer, s varchar)) r) t
SELECT r.n, t.r.s FROM (SELECT cast(row(1, 'a') as row(n integer, s varchar)) r) t
SELECT 1 <<UNION ;; UNION ALL ;; INTERSECT ;; EXCEPT>> SELECT <<1.0 ;; 2e0 ;; NULL>>
SELECT 1 n UNION SELECT 2 INTERSECT SELECT 2.0
SELECT n / 2 FROM ((SELECT 3 n ORDER BY 1 LIMIT 1) UNION ALL (VALUES 5, 7) ORDER BY n DESC LIMIT 2)
SELECT date '2024-01-01' UNION ALL SELECT from_unixtime(0)
SELECT n FROM (VALUES 1, 1, 2) t(n) <<INTERSECT ALL ;; EXCEPT ALL>> SELECT 1
SELECT k, sum(n) FROM (VALUES ('a', 1), ('a', 2), (NULL, 3)) t(k, n) GROUP BY <<k ;; 1 ;; t.k ;; (k) ;; ROLLUP (k)>>
SELECT a, b, grouping(a, b), count(*) FROM (VALUES (1, 2), (1, 3)) t(a, b) GROUP BY <<CUBE (a, b) ;; GROUPING SETS ((a, b), (a), ()) ;; a, ROLLUP (b)>>
SELECT 'x', 5, n / 2, count(*) FROM (VALUES 2, 3, 4) t(n) GROUP BY 1, 2, 3 HAVING count(*) > 1
SELECT upper(trim(cast(n / 2 as varchar))), try(10 / (n / 2)) FROM (VALUES 1, 2, 3) t(n) GROUP BY n / 2
SELECT cast(cast(cast(s as double) as decimal(5, 1)) as varchar) || '%', count(*) FROM (VALUES '1.25', '1.3') t(s) GROUP BY cast(cast(cast(s as double) as decimal(5, 1)) as varchar)
SELECT count(*) FROM (VALUES 1) t(n) GROUP BY ()
SELECT DISTINCT n / 2 FROM (VALUES 2, 3, 4) t(n) ORDER BY n / 2 DESC LIMIT 1
SELECT n FROM (VALUES 1, NULL, 2) t(n) ORDER BY n <<ASC ;; DESC ;; NULLS FIRST>> LIMIT 1
SELECT -n AS n FROM (VALUES 1, 2) t(n) ORDER BY <<n ;; n + 1 ;; t.n ;; 1>> LIMIT 1
SELECT k, sum(n) AS n FROM (VALUES ('a', 1), ('a', 3), ('b', 2)) t(k, n) GROUP BY k ORDER BY <<n ;; count(*) ;; n / 2>> LIMIT 1
SELECT n FROM (VALUES 1, 2, 3) t(n) ORDER BY n <<OFFSET 1 LIMIT 1 ;; OFFSET 2 ROWS ;; FETCH FIRST 2 ROWS ONLY ;; LIMIT ALL>>
SELECT n, (SELECT max(m) / 2 FROM (VALUES 3, 5, 9) u(m) WHERE m < n * 4) FROM (VALUES 0, 1, 2) t(n)
SELECT (SELECT n FROM (VALUES 1, 2) t(n) WHERE n > <<0 ;; 1 ;; 2>>)
SELECT (SELECT 1, 'a')
SELECT n FROM (VALUES 1, 2) t(n) WHERE <<EXISTS ;; NOT EXISTS>> (SELECT 1 FROM (VALUES 2) u(m) WHERE m = n)
SELECT n, n <<IN ;; NOT IN ;; > ALL ;; <= ANY ;; = SOME>> (SELECT m FROM (VALUES 2.0, <<3 ;; NULL>>) u(m)) FROM (VALUES 1, 2, 4, NULL) t(n)
SELECT n IN (VALUES 1, 2) FROM (VALUES 1, 3) t(n)
SELECT n FROM (VALUES (1, 'a'), (1, 'b')) t(n, s) WHERE (n, s) IN (SELECT 1, 'b')
SELECT try(sum(n) / sum(m)), try_cast(max(s) as integer), try(1 / (SELECT 0)) FROM (VALUES (1, 0, 'x')) t(n, m, s)
SELECT try(n / lag(n) OVER (ORDER BY n)) FROM (VALUES 0, 4, 8) t(n)
SELECT greatest((SELECT 1), 2), nullif((SELECT 1), 2), cast((SELECT array[1]) as array(bigint))
SELECT transform(xs, n -> transform(xs, x -> n * 10 + x + t.n)) FROM (SELECT array[1, 2] xs, 100 n) t
SELECT n, sum(n) OVER w, count(*) OVER (w ROWS 1 PRECEDING) FROM (VALUES 1, 2, 3) t(n) WINDOW w AS (ORDER BY n / 1 DESC)
SELECT k, sum(sum(n)) OVER (ORDER BY k) / 2 FROM (VALUES ('a', 1), ('a', 2), ('b', 4)) t(k, n) GROUP BY k
SELECT k FROM (VALUES ('a', 1, timestamp '2024-03-01 10:00:00'), ('a', 4, timestamp '2024-03-03 10:00:00'), ('b', 1, NULL)) t(k, n, ts) GROUP BY k HAVING <<round(avg(n), 2) > 1 ;; sum(n) * 1.0 / count(*) > 2 ;; date_diff('day', min(ts), max(ts)) = 2 ;; date(max(ts) AT TIME ZONE 'Asia/Tokyo' + interval '1' day) > date '2024-03-01' ;; nullif(max(n), 1) > 0 ;; contains(array_agg(n), 4) ;; try(1 / (max(n) - 1)) = 0 ;; try_cast(max(n) * 100 as tinyint) > 0 ;; cardinality(map_filter(histogram(n), (x, times) -> x > 1)) = 1>>
SELECT try(cast(s as integer)), transform(array[1], x -> x + greatest(cast(s as integer), 2)) FROM (VALUES '1', '1') t(s) GROUP BY cast(s as integer)
SELECT a AS b, b AS a FROM (VALUES (1, 30), (2, 20)) t(a, b) ORDER BY <<(a) ;; cast(a as integer) ;; -b>> LIMIT 1
SELECT 2 AS two, a FROM (VALUES 2, 1) t(a) ORDER BY (two), -a LIMIT 1
SELECT sum(a) AS a FROM (VALUES 1, 1, 2) t(a) GROUP BY a HAVING a = 1
SELECT a FROM (VALUES (1, 30), (2, 20)) t(a, b) WHERE EXISTS (SELECT 1 AS b FROM (VALUES 1) <<t ;; u>>(z) WHERE b = 20)
SELECT date_diff('day', max(d), date '2024-03-05'), _1 FROM (VALUES (date '2024-03-01', 1)) t(d, _1) GROUP BY _1
SELECT a FROM (VALUES 1) l(a), (VALUES 2) r(a)
SELECT <<0x1F ;; 0b11 ;; 0o17 ;; 0xFFFFFFFFF ;; 1_000 ;; 1_0.5_0>>
SELECT n FROM (VALUES 1, 1) t(n) ORDER BY n FETCH FIRST 1 ROW WITH TIES  -- refused: WITH TIES
SELECT <<x <> 0 AND 10 / x > 1 ;; x = 0 OR 10 / x > 3 ;; try(x = 0 OR 10 / x > 1) ;; x IS NULL OR x > 9 OR (x > 0 AND 10 / x > 1) ;; filter(array[x], y -> y <> 0 AND 10 / y > 1)>> FROM (VALUES 0, 5, NULL) t(x)
SELECT count_if(regexp_like(x, '^\d+$') AND cast(x as int) > 1), count(*) FILTER (WHERE x <> 'a' AND cast(x as int) > 1) FROM (VALUES 'a', '5', NULL) t(x)
SELECT x FROM (VALUES 0, 5, NULL) t(x) WHERE <<NOT (x = 0 OR 10 / x > 3) ;; x = 0 OR 10 / x > 1 ;; x <> 0 AND 10 / x > 1 AND 20 / x > 1>>
SELECT try(x / (SELECT sum(y) FROM (VALUES 1, 2) u(y))), try(x IN (SELECT max(y) FROM (VALUES 6) u(y))) FROM (VALUES 6) t(x)
SELECT 2 > <<ALL ;; ANY ;; SOME>> (VALUES 1, 2)
