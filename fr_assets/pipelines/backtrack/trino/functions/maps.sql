-- Map functions and operators.

FUNCTION map() RETURNS map(unknown, unknown) AS map();
FUNCTION map(keys array(K), items array(V)) RETURNS map(K, V) AS map($keys, $items);
FUNCTION map_from_entries(entries array(row(K, V))) RETURNS map(K, V) AS map_from_entries($entries);
FUNCTION multimap_from_entries(entries array(row(K, V))) RETURNS map(K, array(V))
    AS list_transform([CAST($entries AS TUPLE($K, $V)[])], lambda _all: map_from_entries(list_transform(
        trino_distinct(list_transform(_all, lambda _entry: _entry[1])),
        lambda _key: row(_key, list_transform(list_filter(_all, lambda _entry: _entry[1] = _key), lambda _own: _own[2]))
    )))[1];
FUNCTION map_concat(maps map(K, V)...) RETURNS map(K, V) BUILT BY arrays.concat_maps;

FUNCTION cardinality(entries map(K, V)) RETURNS bigint AS cardinality($entries);
FUNCTION subscript|element_at(entries map(K, V), key K) RETURNS V AS map_extract_value($entries, $key);
FUNCTION map_keys(entries map(K, V)) RETURNS array(K) AS map_keys($entries);
FUNCTION map_values(entries map(K, V)) RETURNS array(V) AS map_values($entries);
FUNCTION map_entries(entries map(K, V)) RETURNS array(row(K, V)) AS map_entries($entries);

FUNCTION map_filter(entries map(K, V), test function(K, V, boolean)) RETURNS map(K, V)
    AS map_from_entries(list_filter(map_entries($entries), lambda _entry: $test(_entry['key'], _entry['value'])));
FUNCTION transform_keys(entries map(K, V), change function(K, V, R)) RETURNS map(R, V)
    AS map_from_entries(list_transform(
        map_entries($entries), lambda _entry: row($change(_entry['key'], _entry['value']), _entry['value'])
    ));
FUNCTION transform_values(entries map(K, V), change function(K, V, R)) RETURNS map(K, R)
    AS map_from_entries(list_transform(
        map_entries($entries), lambda _entry: row(_entry['key'], $change(_entry['key'], _entry['value']))
    ));
FUNCTION map_zip_with(one map(K, V), other map(K, W), combine function(K, V, W, R)) RETURNS map(K, R)
    AS list_transform([row($one, $other)], lambda _two: map_from_entries(list_transform(
        trino_distinct(map_keys(_two[1]) || map_keys(_two[2])),
        lambda _key: row(_key, $combine(_key, _two[1][_key], _two[2][_key]))
    )))[1];
