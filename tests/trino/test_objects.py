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
                JSON '{"name":"Ann","level":3,"a/b":null}' AS hero, JSON '[{"id":7},{"id":8}]' AS bag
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
