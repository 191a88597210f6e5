-- Array functions and operators. Those that take a lambda are in lambdas.sql.
-- `list_transform([x], lambda _name: …)[1]` gives x a name, so that it is not computed again for each item.

FUNCTION cardinality(items array(T)) RETURNS bigint AS len($items);
FUNCTION subscript(items array(T), n bigint) RETURNS T AS $items[$n];
FUNCTION element_at(items array(T), n bigint) RETURNS T
    AS CASE WHEN $n <> 0 THEN $items[$n]
    WHEN $n = 0 AND $items IS NOT NULL THEN trino_fail('SQL array indices start at 1') END;
FUNCTION slice(items array(T), start bigint, n bigint) RETURNS array(T)
    AS CASE WHEN $items IS NULL OR $start IS NULL OR $n IS NULL THEN NULL
    WHEN $start = 0 THEN trino_fail('SQL array indices start at 1')
    WHEN $n < 0 THEN trino_fail('the length of a slice must not be negative')
    WHEN $start < -len($items) THEN [] ELSE $items[$start:][1:$n] END;
FUNCTION trim_array(items array(T), n bigint) RETURNS array(T)
    AS CASE WHEN $n NOT BETWEEN 0 AND len($items) AND $items IS NOT NULL
    THEN trino_fail('trim_array cannot remove ' || $n || ' of ' || len($items) || ' items')
    ELSE $items[1:len($items) - $n] END;

-- Searching. Where a NULL item might be the one that is sought, the answer is NULL.
MACRO trino_has_null(items) AS list_position(items, NULL) IS NOT NULL;
FUNCTION contains(items array(T), item T) RETURNS boolean
    AS list_contains($items, $item)
    OR CASE WHEN $items IS NOT NULL AND $item IS NOT NULL AND NOT trino_has_null($items) THEN false END;
FUNCTION arrays_overlap(one array(T), other array(T)) RETURNS boolean
    AS list_has_any($one, $other)
    OR CASE WHEN len($one) * len($other) = 0 OR list_count($one || $other) = len($one) + len($other) THEN false END;
FUNCTION array_position(items array(T), item T) RETURNS bigint
    AS CASE WHEN $items IS NOT NULL AND $item IS NOT NULL THEN coalesce(list_position($items, $item), 0) END;
FUNCTION contains_sequence(items array(T), part array(T)) RETURNS boolean
    AS CASE WHEN $items IS NOT NULL THEN list_transform([$items], lambda _all: list_contains(
        list_transform(range(len(_all) + 1), lambda _n: _all[_n + 1:_n + len($part)]), $part
    ))[1] END;
FUNCTION array_min(items array(T)) RETURNS T AS CASE WHEN NOT trino_has_null($items) THEN list_min($items) END;
-- NaN is the largest number to DuckDB, and the last choice to Trino.
FUNCTION array_max(items array(T)) BUILT BY arrays.largest_number;
FUNCTION array_max(items array(T)) RETURNS T AS CASE WHEN NOT trino_has_null($items) THEN list_max($items) END;

-- Sets. DuckDB's own functions for them lose the order and the NULLs.
-- The first of equal items is found by a search in a short list, and by sorting in a long one.
MACRO trino_distinct(items) AS list_transform([items], lambda __all: CASE
    WHEN len(__all) <= 200 THEN list_filter(__all, lambda __item, __n: list_position(__all, __item) = __n)
    ELSE list_select(__all, list_sort(list_transform(
        [list_sort(list_zip(__all, range(1, len(__all) + 1)))],
        lambda __sorted: list_transform(
            list_filter(__sorted, lambda __pair, __n: __n = 1 OR __pair[1] IS DISTINCT FROM __sorted[__n - 1][1]),
            lambda __pair: __pair[2]
        )
    )[1])) END)[1];
FUNCTION array_distinct(items array(T)) RETURNS array(T) AS trino_distinct($items);
FUNCTION array_union(one array(T), other array(T)) RETURNS array(T) AS trino_distinct($one || $other);
FUNCTION array_intersect(one array(T), other array(T)) RETURNS array(T)
    AS CASE WHEN $one IS NOT NULL AND $other IS NOT NULL THEN list_transform(
        [CASE WHEN len($one) < len($other) THEN [$other, $one] ELSE [$one, $other] END],
        lambda _two: list_filter(trino_distinct(_two[1]), lambda _item: list_position(_two[2], _item) IS NOT NULL)
    )[1] END;
-- Trino leaves the repeats in if there is nothing to take away.
FUNCTION array_except(one array(T), other array(T)) RETURNS array(T)
    AS list_transform([$other], lambda _unwanted: CASE WHEN len(_unwanted) = 0 THEN $one WHEN len(_unwanted) > 0
        THEN list_filter(trino_distinct($one), lambda _item: list_position(_unwanted, _item) IS NULL) END)[1];
FUNCTION array_remove(items array(T), item T) RETURNS array(T)
    AS CASE WHEN $item IS NOT NULL THEN list_filter($items, lambda _item: _item IS DISTINCT FROM $item) END;
FUNCTION array_histogram(items array(T)) RETURNS map(T, bigint)
    AS CASE WHEN $items IS NOT NULL THEN coalesce(CAST(list_histogram($items) AS $RESULT), map()) END;

-- Ordering.
FUNCTION array_sort(items array(T)) RETURNS array(T) AS list_sort($items, 'ASC', 'NULLS LAST');
FUNCTION reverse(items array(T)) RETURNS array(T) AS $items[:-:-1];
FUNCTION shuffle(items array(T)) RETURNS array(T)
    AS list_select($items, list_grade_up(list_transform($items, lambda _item: random())));

-- Building.
FUNCTION concat(parts any...) BUILT BY arrays.concat;
FUNCTION flatten(lists array(array(T))) RETURNS array(T) AS flatten($lists);
FUNCTION zip(lists array...) BUILT BY arrays.zipped;
FUNCTION repeat(item T, n bigint) RETURNS array(T)
    AS CASE WHEN $n NOT BETWEEN 0 AND 10000 THEN trino_fail('the count of repeat must be from 0 to 10000')
    ELSE repeat([$item], $n) END;
MACRO trino_sequence(first, last, step) AS CASE
    WHEN first IS NULL OR last IS NULL THEN NULL
    WHEN step = 0 THEN trino_fail('the step of a sequence must not be zero')
    WHEN (step > 0 AND last < first) OR (step < 0 AND last > first)
        THEN trino_fail('the step of a sequence must lead from its start to its stop')
    WHEN (CAST(last AS HUGEINT) - first) // step >= 10000
        THEN trino_fail('a sequence must not have more than 10000 entries')
    ELSE generate_series(first, last, step) END;
FUNCTION sequence(first bigint, last bigint) RETURNS array(bigint)
    AS trino_sequence($first, $last, CASE WHEN $last < $first THEN -1 ELSE 1 END);
FUNCTION sequence(first bigint, last bigint, step bigint) RETURNS array(bigint) AS trino_sequence($first, $last, $step);
FUNCTION ngrams(items array(T), n bigint) RETURNS array(array(T))
    AS CASE WHEN $items IS NULL OR $n IS NULL THEN NULL WHEN $n < 1 THEN trino_fail('the n of ngrams must be positive')
    ELSE list_transform([$items], lambda _all: list_transform(
        range(greatest(len(_all) - $n, 0) + 1), lambda _start: _all[_start + 1:_start + $n]
    ))[1] END;
FUNCTION combinations(items array(T), n bigint) RETURNS array(array(T)) BUILT BY arrays.combinations;
FUNCTION "combinations of positions"(length bigint, n bigint) RETURNS array(array(bigint))
    CALLS arrays.combinations_of_positions;

FUNCTION array_join(items array(T), separator varchar) RETURNS varchar BUILT BY arrays.joined;
FUNCTION array_join(items array(T), separator varchar, for_null varchar) RETURNS varchar BUILT BY arrays.joined;
-- DuckDB's own function takes only a constant separator.
FUNCTION "join texts"(texts array(varchar), separator varchar constant) RETURNS varchar
    AS CASE WHEN $texts IS NOT NULL THEN coalesce(list_aggregate($texts, 'string_agg', $separator), '') END;
FUNCTION "join texts"(texts array(varchar), separator varchar) RETURNS varchar
    AS substr(list_reduce(
        list_filter($texts, lambda _text: _text IS NOT NULL), lambda _all, _text: _all || $separator || _text, ''
    ), length($separator) + 1);
