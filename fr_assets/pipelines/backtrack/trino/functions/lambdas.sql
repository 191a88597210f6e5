-- Array functions that take a lambda. Those for maps are in maps.sql.

FUNCTION transform(items array(T), change function(T, U)) RETURNS array(U)
    AS list_transform($items, lambda _item: $change(_item));
FUNCTION filter(items array(T), test function(T, boolean)) RETURNS array(T)
    AS list_filter($items, lambda _item: $test(_item));
FUNCTION zip_with(one array(T), other array(U), combine function(T, U, R)) RETURNS array(R)
    AS CASE WHEN $one IS NOT NULL AND $other IS NOT NULL
    THEN list_transform(list_zip($one, $other), lambda _pair: $combine(_pair[1], _pair[2])) END;
FUNCTION reduce(items array(T), start S, step function(S, T, S), finish function(S, R)) RETURNS R
    AS CASE WHEN $items IS NOT NULL THEN list_transform(
        [list_reduce($items, lambda _state, _item: $step(_state, _item), $start)], lambda _last: $finish(_last)
    )[1] END;

-- The largest of 0 for false, 1 for NULL and 2 for true is what OR makes of them.
MACRO trino_any(tests) AS [false, NULL, true][
    1 + list_max(list_transform(tests, lambda __test: coalesce(2 * CAST(__test AS INTEGER), 1)) || [0])
];
FUNCTION any_match(items array(T), test function(T, boolean)) RETURNS boolean
    AS trino_any(list_transform($items, lambda _item: $test(_item)));
FUNCTION none_match(items array(T), test function(T, boolean)) RETURNS boolean
    AS NOT trino_any(list_transform($items, lambda _item: $test(_item)));
FUNCTION all_match(items array(T), test function(T, boolean)) RETURNS boolean
    AS NOT trino_any(list_transform($items, lambda _item: NOT $test(_item)));

-- DuckDB cannot sort by a comparator, so an item's place is the number of items that go before it. As in Java's sort,
-- the comparator gets the later item first, which decides the order of ties if it never returns 0.
MACRO trino_is_before(comparison) AS CASE comparison WHEN -1 THEN true WHEN 0 THEN false WHEN 1 THEN false
    ELSE trino_fail('the comparator of array_sort must return -1, 0 or 1') END;
FUNCTION array_sort(items array(T), compare function(T, T, bigint)) RETURNS array(T)
    AS list_transform([$items], lambda _all: list_select(_all, list_grade_up(list_transform(
        _all,
        lambda _item, _n: len(list_filter(_all, lambda _other, _m: CASE
            WHEN _m > _n THEN trino_is_before($compare(_other, _item))
            WHEN _m < _n THEN NOT trino_is_before($compare(_item, _other))
        END))
    ))))[1];
