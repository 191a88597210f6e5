-- Array functions and operators. Those that take a lambda have their cases in lambdas.sql.
-- functions: all_match any_match array_distinct array_except array_histogram array_intersect array_join array_max
-- functions: array_min array_position array_remove array_sort array_union arrays_overlap cardinality combinations concat
-- functions: contains contains_sequence element_at filter flatten ngrams none_match reduce repeat reverse sequence shuffle
-- functions: slice transform trim_array zip zip_with

cardinality(<<array[1, NULL] ;; array[] ;; cast(NULL as array(varchar)) ;; array[array[1, 2]]>>)
<<array['a', NULL, 'é'] ;; cast(NULL as array(varchar))>>[<<1 ;; 2 ;; 3 ;; NULL>>]
array[array[1, 2], array[3]][<<2>>][<<bigint '1'>>]
<<array[1, 2]>>[<<3 ;; 0 ;; -1>>]  -- differs: a subscript
try(<<array[1, 2]>>[<<3 ;; 0>>])
element_at(<<array[1.5, 2.5] ;; cast(array[] as array(date)) ;; cast(NULL as array(double))>>, <<1 ;; 3 ;; 0 ;; -1 ;; -3 ;; NULL>>)
element_at(<<array[1]>>, <<9223372036854775807 ;; -9223372036854775807>>)
slice(<<array[1, 2, NULL, 4]>>, <<1 ;; 3 ;; 5 ;; 0 ;; -1 ;; -4 ;; -5>>, <<0 ;; 2 ;; 9>>)
slice(<<array['a'] ;; array[] ;; cast(NULL as array(varchar))>>, <<1 ;; NULL>>, <<-1 ;; 1 ;; NULL>>)
trim_array(<<array[1, 2] ;; cast(NULL as array(integer))>>, <<0 ;; 1 ;; 2 ;; 3 ;; -1 ;; NULL>>)
contains(<<array[1, 2] ;; array[1, NULL] ;; array[] ;; cast(NULL as array(bigint))>>, <<1 ;; 3 ;; 1.0 ;; NULL>>)
contains(<<array['a', 'É']>>, <<'A' ;; 'É' ;; ''>>)
contains(<<array[array[1], array[2, 3]]>>, <<array[2, 3] ;; array[2]>>)
contains(<<array[(1, 'a')]>>, <<(1, 'a') ;; (1, 'b')>>)
contains(<<array[date '2024-02-29']>>, <<date '2024-02-29' ;; timestamp '2024-02-29 00:00:01'>>)
arrays_overlap(<<array[1, 2] ;; array[1, NULL] ;; array[] ;; cast(NULL as array(bigint))>>, <<array[1] ;; array[3] ;; array[NULL, 3] ;; array[]>>)
array_position(<<array['a', NULL, 'b', 'b'] ;; array[] ;; cast(NULL as array(varchar))>>, <<'b' ;; 'c' ;; NULL>>)
array_position(<<array[1, 2]>>, <<2e0 ;; 2.5>>)
contains_sequence(<<array[1, 2, NULL, 3] ;; array[] ;; cast(NULL as array(integer))>>, <<array[1, 2] ;; array[2, 1] ;; array[NULL, 3] ;; array[3, 4] ;; array[] ;; cast(NULL as array(integer))>>)
array_min(<<array[3, 1] ;; array[1, NULL] ;; array[] ;; array['b', 'B', 'é'] ;; array[1.5, 2] ;; array[nan(), 1] ;; array[true, false] ;; array[array[2], array[1, 5]] ;; cast(NULL as array(date))>>)
array_max(<<array[3, 1] ;; array[1, NULL] ;; array[] ;; array['b', 'B', 'é'] ;; array[1.5, 2] ;; array[nan(), 1] ;; array[1, nan()] ;; array[nan()] ;; array[0e0, -1] ;; array[1e0, NULL] ;; array[real '1.5'] ;; array[(1, 'b'), (2, 'a')] ;; array[date '2024-01-01', date '2023-01-01']>>)
array_distinct(<<array[3, 1, 3, NULL, 2, NULL] ;; array[] ;; array['a', 'A', 'a', ''] ;; array[array[1], array[1], array[NULL], array[NULL]] ;; array[(1, 'a'), (1, 'a'), (1, NULL)] ;; array[1.0, 1.00] ;; cast(NULL as array(double))>>)
array_distinct(transform(sequence(1, <<300>>), n -> nullif(n * n % 11, 5)))
array_union(<<array[3, 1, 3] ;; array[NULL, 2] ;; array[] ;; cast(NULL as array(bigint))>>, <<array[2, 1, NULL] ;; array[1.5] ;; array[]>>)
array_intersect(<<array[3, 1, 3] ;; array[1, NULL, 2, 3, 1] ;; array[] ;; cast(NULL as array(bigint))>>, <<array[1, 3] ;; array[2, 1, NULL, 3] ;; array[1, 2, 3] ;; array[]>>)
array_except(<<array[3, 1, 3] ;; array[1, NULL, 2, NULL] ;; array[] ;; cast(NULL as array(bigint))>>, <<array[1] ;; array[NULL] ;; array[] ;; cast(NULL as array(bigint))>>)
array_except(array_union(<<array['a', 'b']>>, array['c']), array_intersect(array_distinct(<<array['b', 'b']>>), array['b']))
array_remove(<<array[1, NULL, 2, 1] ;; array[] ;; cast(NULL as array(bigint))>>, <<1 ;; 5 ;; 2.0 ;; NULL>>)
array_remove(<<array['', 'a', '']>>, '')
array_histogram(<<array['b', 'a', 'b', NULL] ;; array[1.5, 1.5] ;; cast(array[] as array(bigint)) ;; array[cast(NULL as integer)] ;; cast(NULL as array(bigint))>>)
array_sort(<<array[3, NULL, 1, 2] ;; array[] ;; array['b', 'é', 'B', ''] ;; array[nan(), 1, NULL, -infinity()] ;; array[array[2], array[1, 2], array[1]] ;; array[(2, 'a'), (1, 'b')] ;; array[true, false] ;; cast(NULL as array(bigint))>>)
reverse(<<array[1, NULL, 3] ;; array[] ;; array[array['a', 'b'], array['c']] ;; cast(NULL as array(bigint))>>)
array_sort(shuffle(<<array[3, 1, NULL, 2] ;; array[] ;; cast(NULL as array(bigint))>>))
shuffle(sequence(1, <<50>>)) = sequence(1, 50)
<<array[1] ;; cast(array[] as array(integer)) ;; cast(NULL as array(integer))>> || <<array[2, NULL] ;; array[2.5] ;; 2 ;; 2e0 ;; cast(NULL as integer) ;; cast(NULL as array(integer))>>
<<'a' ;; cast(NULL as varchar)>> || <<array['b'] ;; cast(NULL as array(varchar))>>
<<array[array[1]]>> || <<array[2] ;; array[array[2]]>>
array['a'] || <<'b'>> || <<'c'>>
concat(<<array[1]>>, <<array[2, 3] ;; cast(NULL as array(bigint))>>, array[4.5])
concat(<<array[1]>>, <<2>>)
flatten(<<array[array[1, NULL], NULL, array[], array[2]] ;; array[array[array['a']], array[array['b']]] ;; cast(array[] as array(array(date))) ;; cast(NULL as array(array(bigint)))>>)
zip(<<array[1, 2] ;; array[] ;; cast(NULL as array(bigint))>>, <<array['a'] ;; array['a', NULL, 'c']>>)
zip(<<array[1]>>, array[true], array[1.5, 2.5], array[array['x']])
zip(<<array[1, 2]>>, array['a', 'b'])[2][2]
repeat(<<'ab' ;; NULL ;; array[1] ;; 1.5>>, <<0 ;; 2 ;; -1 ;; NULL>>)
cardinality(repeat(1, <<10000 ;; 10001>>))
sequence(<<1 ;; -2 ;; 3 ;; cast(NULL as bigint)>>, <<1 ;; 3>>)
sequence(<<1 ;; 7>>, <<7 ;; 1>>, <<3 ;; 4 ;; -4 ;; 0 ;; NULL>>)
cardinality(sequence(1, <<10000 ;; 10001 ;; -9998 ;; -9999 ;; 9223372036854775807>>))
sequence(<<9223372036854775805>>, 9223372036854775807, <<2>>)
ngrams(<<array['a', 'b', NULL] ;; array[] ;; cast(NULL as array(varchar))>>, <<1 ;; 2 ;; 3 ;; 4 ;; 0 ;; NULL>>)
combinations(<<array['a', 'b', 'b', NULL] ;; array[] ;; cast(NULL as array(varchar))>>, <<0 ;; 1 ;; 2 ;; 3 ;; 5 ;; 6 ;; -1>>)
cardinality(combinations(sequence(1, <<316 ;; 317>>), 2))
array_join(<<array['a', NULL, 'é', ''] ;; array[NULL, 'a', NULL] ;; array[] ;; array[NULL] ;; array[1, 2] ;; cast(NULL as array(varchar))>>, <<', ' ;; '' ;; NULL>>)
array_join(<<array['a', NULL] ;; array[NULL] ;; array[] ;; array[1, NULL] ;; cast(NULL as array(varchar))>>, <<'|'>>, <<'-' ;; NULL>>)
array_join(<<array[1.50, 2] ;; array[1.5e0, 1e7] ;; array[true] ;; array[date '2024-02-29'] ;; array[timestamp '2024-02-29 01:02:03.400'] ;; array[json '"a"', json '1']>>, ',')
SELECT k, array_join(array_sort(array_distinct(array_agg(v))), ','), cardinality(array_agg(v)), contains(array_agg(v), 'b') FROM (VALUES (1, 'b'), (1, 'a'), (1, 'b'), (2, NULL)) t(k, v) GROUP BY k
SELECT slice(array_agg(v ORDER BY v DESC), 1, 2), element_at(array_agg(v ORDER BY v), -1), array_max(array_agg(v)), array_agg(v ORDER BY v)[1] FROM (VALUES 1, 3, 2) t(v)
SELECT n, array_position(a, n), array_remove(a, n), array_except(a, array[n]), array_join(a, s), repeat(n, n), slice(a, n, n) FROM (VALUES (array[1, 2], 2, '-'), (array[3, 1, 1], 1, '+'), (NULL, 1, ''), (array[], NULL, NULL)) t(a, n, s)
SELECT a, b FROM UNNEST(zip(array[1, 2], array['x'])) t(a, b)
SELECT array_intersect((SELECT array_agg(v) FROM (VALUES 1) t(v)), array[1, 2])
contains(<<array[nan()]>>, nan())  -- differs: equal items
contains(<<array[timestamp '2024-01-01 00:00:00 UTC']>>, timestamp '2024-01-01 02:00:00 +02:00')  -- differs: equal items
array_distinct(<<array[map(array[1, 2], array[1, 2]), map(array[2, 1], array[2, 1])]>>)  -- differs: equal items
contains(<<array[array[1, NULL]]>>, array[1, NULL])  -- differs: a NULL inside an array or row
