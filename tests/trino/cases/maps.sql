-- Map functions and operators.
-- functions: cardinality element_at map map_concat map_entries map_filter map_from_entries map_keys map_values map_zip_with
-- functions: multimap_from_entries transform_keys transform_values

map()
cardinality(map())
cardinality(map(array[1],array[2]))
map(<<array['a', 'é'] ;; array['a', 'a'] ;; array['a', NULL] ;; array['a'] ;; cast(NULL as array(varchar))>>, <<array[1, NULL] ;; cast(NULL as array(bigint))>>)
map(<<array[] ;; cast(array[] as array(date))>>, array[])
map(<<array[1.5] ;; array[true] ;; array[date '2024-02-29'] ;; array[2]>>, <<array[array['x']] ;; array[map(array[1], array[2])]>>)
try(map(<<array[1, 1] ;; array[1, NULL] ;; array[1]>>, array[1, 2]))
map_from_entries(<<array[('a', 1), ('b', NULL)] ;; array[('a', 1), ('a', 2)] ;; array[(NULL, 1), ('a', 2)] ;; array[('a', 1), NULL] ;; cast(array[] as array(row(varchar, bigint))) ;; cast(NULL as array(row(varchar, bigint))) ;; array[cast(row(1, 'x') as row(v bigint, k varchar))]>>)
map_from_entries(zip(<<array[1, 2]>>, <<array['a']>>))
multimap_from_entries(<<array[('a', 1), ('b', NULL), ('a', 1), ('a', 0)] ;; array[(NULL, 1), ('a', 2)] ;; array[('a', 1), NULL] ;; cast(array[] as array(row(varchar, bigint))) ;; cast(NULL as array(row(varchar, bigint))) ;; array[cast(row(1, 'x') as row(v bigint, k varchar))]>>)
map_concat(<<map(array['a', 'b'], array[1, 2]) ;; map() ;; cast(NULL as map(varchar, bigint))>>, <<map(array['b', 'c'], array[NULL, 4]) ;; map(array['a'], array[1.5]) ;; map()>>)
map_concat(<<map(array[1], array['a'])>>, map(array[1, 2], array['b', 'b']), map(array[2, 3], array['c', 'c']))
map_keys(map_concat(<<map(array[1, 2], array[1, 1])>>, map(array[3, 1], array[2, 2]), map(array[5, 4], array[3, 3])))
cardinality(<<map(array['a', 'b'], array[1, NULL]) ;; cast(NULL as map(varchar, bigint))>>)
<<map(array['a', 'b'], array[1, NULL]) ;; cast(NULL as map(varchar, bigint))>>[<<'a' ;; 'b' ;; NULL>>]
<<map(array['a'], array[1])>>[<<'A'>>]  -- differs: a subscript
try(<<map(array['a'], array[1])>>[<<'A'>>])
<<map(array[1, 0], array[array['x'], array['y']])>>[<<0 ;; bigint '1'>>][1]
element_at(<<map(array['a', 'b'], array[1, NULL]) ;; map() ;; cast(NULL as map(varchar, bigint))>>, <<'a' ;; 'b' ;; 'c' ;; NULL>>)
element_at(<<map(array[1, -1], array['a', 'b'])>>, <<-1 ;; 0 ;; 1.0 ;; 1e0>>)
element_at(<<map(array[array[1, 2]], array['a'])>>, <<array[1, 2] ;; array[1]>>)
element_at(<<map(array[date '2024-02-29'], array[(1, 'a')])>>, date '2024-02-29')[2]
map_keys(<<map(array['b', 'a'], array[1, NULL]) ;; map() ;; cast(NULL as map(varchar, bigint))>>)
map_values(<<map(array['b', 'a'], array[1, NULL]) ;; map() ;; cast(NULL as map(varchar, bigint))>>)
map_entries(<<map(array['b', 'a'], array[1, NULL]) ;; map() ;; cast(NULL as map(varchar, bigint))>>)
map_filter(<<map(array['a', 'b', 'c'], array[1, NULL, 3]) ;; cast(map() as map(varchar, bigint)) ;; cast(NULL as map(varchar, bigint))>>, (k, v) -> v > <<1 ;; 5>>)
map_filter(<<map(array['a', 'b'], array[1, NULL]) ;; map()>>, (k, v) -> k = 'b' OR v IS NOT NULL)
transform_keys(<<map(array[1, 2], array[3, NULL]) ;; cast(map() as map(bigint, bigint)) ;; cast(NULL as map(bigint, bigint))>>, (k, v) -> k * <<10 ;; 0 ;; cast(NULL as bigint)>>)
transform_keys(<<map(array[1, 2], array['a', 'b'])>>, (k, v) -> v || cast(k as varchar))
transform_values(<<map(array[1, 2], array[3, NULL]) ;; cast(map() as map(bigint, bigint)) ;; cast(NULL as map(bigint, bigint))>>, (k, v) -> k + v * <<10 ;; 0.5e0>>)
transform_values(<<map(array['a'], array[array[1, 2]])>>, (k, v) -> transform(v, v -> (k, v)))
transform_values(<<map(array['a'], array[1])>>, (k, v) -> NULL)
map_zip_with(<<map(array['b', 'a'], array[1, 2]) ;; cast(map() as map(varchar, bigint)) ;; cast(NULL as map(varchar, bigint))>>, <<map(array['c', 'b'], array[10, 20]) ;; cast(NULL as map(varchar, bigint))>>, (k, x, y) -> coalesce(x, 0) + coalesce(y, 0))
map_values(map_zip_with(<<map(array[2, 1], array['a', 'b'])>>, map(array[bigint '3', 2], array[true, false]), (k, x, y) -> (k, x, y)))
cast(<<map(array[1], array[2]) ;; map()>> as map(varchar, double))
cast(<<map(array['1', '01'], array[2, 3])>> as map(bigint, bigint))
<<map(array[1, 2], array['a', 'b'])>> = <<map(array[2, 1], array['b', 'a']) ;; map(array[1, 2], array['b', 'a'])>>
SELECT k, v FROM UNNEST(map(array['a', 'b'], array[1, NULL])) t(k, v)
SELECT k, v FROM UNNEST(map_entries(map(array['a', 'b'], array[1, NULL]))) t(k, v)
SELECT map(array_agg(k), array_agg(v))['b'], map_from_entries(array_agg((k, v))), multimap_from_entries(array_agg((v, k) ORDER BY k)) FROM (VALUES ('a', 1), ('b', 1)) t(k, v)
SELECT k, element_at(m, k), map_filter(m, (key, value) -> key <> k) FROM (VALUES (map(array['a', 'b'], array[1, 2]), 'a'), (map(array['c'], array[3]), 'a'), (NULL, 'b')) t(m, k)
