"""Object properties are rows and arrays in ThinkingData, and JSON columns here. Trino has no answer for these calls."""

import pytest

from fr_assets.resources import duck
from tests.trino.answering import Translator


@pytest.fixture(scope="module")
def translator(tmp_path_factory):
    with duck.connect("1GiB", tmp_path_factory.mktemp("spill")) as connection:
        connection.execute("""
            CREATE SCHEMA ta;
            CREATE TABLE ta.players AS SELECT
                JSON '{"name":"Ann","level":3,"a/b":null}' AS hero, JSON '[{"id":7},{"id":8}]' AS bag;
            CREATE TABLE ta.heroes AS SELECT hero::JSON AS hero, bag::JSON AS bag, NULL::JSON AS never FROM (VALUES
                ('{"name":"h1","level":3,"pet":{"tame":true},"tags":["a"]}', '[{"id":1,"num":2},{"id":9,"num":3}]'),
                ('{"name":"h2","level":12}', '[{"id":1,"num":5},{"num":5,"id":9}]'),
                ('{"name":null,"level":9}', NULL)
            ) t(hero, bag)
        """)
        yield Translator(connection)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("json_extract_scalar(hero, '$.name')", "Ann"),
        ("json_format(json_parse(hero))", '{"a/b":null,"level":3,"name":"Ann"}'),
        ("cast(hero.name AS varchar)", "Ann"),
        ("cast(hero['level'] AS bigint)", 3),
        ("element_at(hero, 'a/b')", None),
        ("cast(bag[1].id AS bigint)", 7),
        ("cast(element_at(bag, -1).id AS bigint)", 8),
        ("bag[3]", None),
        ("ARRAY[cardinality(bag), cardinality(hero), json_array_length(bag)]", [2, 3, 2]),
        ("(SELECT sum(id) FROM UNNEST(cast(bag AS array(row(id bigint)))))", 15),
    ],
)
def test_an_object_property_can_be_taken_apart(translator, expression, expected):
    (_, rows), warnings = translator.answer(f"SELECT {expression} FROM players")
    assert (rows, warnings) == ([[expected]], [])


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("SELECT max(hero.level), min(hero.LEVEL), sum(hero.level * 2) FROM heroes", [[12, 3, 48]]),
        ("SELECT hero.name FROM (SELECT * FROM heroes) ORDER BY hero.level DESC LIMIT 1", [["h2"]]),
        ("SELECT hero.pet.tame, hero.tags FROM heroes WHERE hero.name = 'h1'", [[True, ["a"]]]),
        ("SELECT count_if(hero.level > bag[2].id), count(hero.unsent.x) FROM heroes", [[1, 0]]),
        ("SELECT max_by(hero, hero.level).name FROM heroes", [["h2"]]),
        ("SELECT sum(cardinality(filter(bag, x -> x.id > 5))) FROM heroes", [[2]]),
        ("SELECT id, sum(num) FROM heroes CROSS JOIN UNNEST(bag) t(num, id) GROUP BY id", [[1, 7], [9, 8]]),
        ("SELECT sum(item.num * n) FROM heroes, UNNEST(bag) WITH ORDINALITY t(item, n)", [[23]]),
        ("SELECT sum(num) FROM heroes, UNNEST(bag)", [[15]]),
        ("SELECT count(never.x), count(id) FROM heroes LEFT JOIN UNNEST(never) t(id, num) ON true", [[0, 0]]),
    ],
)
def test_a_field_has_the_type_of_its_stored_values(translator, query, rows):
    (_, found), warnings = translator.answer(query)
    assert (found, warnings) == (rows, [])


def test_unnest_does_not_guess_fields_by_position(translator):
    error, _ = translator.answer("SELECT a FROM heroes, UNNEST(bag) t(a, b)")
    assert "named: id, num" in str(error)
