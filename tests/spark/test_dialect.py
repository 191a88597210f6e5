"""Where the two engines answer the same SQL differently by nature, Spark is made to answer as DuckDB does."""

import random
from datetime import date, datetime

import duckdb
import pytest

from fr_assets.resources import duck
from fr_assets.resources.engine import DuckDbEngine
from fr_assets.resources.errors import FrAssetsError
from fr_assets.resources.table import Column, Grain, Table

pytestmark = pytest.mark.xdist_group("spark")

HOSTILE = "it's \\' \" ${env:HOME} :top {x} $1 -- /* \n é😀"
PARAMETERS = {"words": HOSTILE, "pattern": r"^(\w+)[$]?$", "large": 2**40, "day": date.min, "last": date.max}
EXPRESSIONS = {
    "$words": "VARCHAR",
    "$large + id": "BIGINT",
    "$day": "DATE",
    "$last": "DATE",
    "'a\\b''c'": "VARCHAR",
    "moment": "TIMESTAMP",
    "date_trunc('hour', moment)": "TIMESTAMP",
    "CAST(moment AS DATE)": "DATE",
    "hour(moment)": "INTEGER",
    "date_diff('day', DATE '2025-01-31', CAST(moment AS DATE))": "BIGINT",
    "amount": "DECIMAL(18,2)",
    "amount / 7": "DOUBLE",
    "id / (id % 3)": "DOUBLE",
    "amount * amount": "DECIMAL(38,4)",
    "CAST(amount AS BIGINT)": "BIGINT",
    "CAST(number AS BIGINT)": "BIGINT",
    "round(number)": "BIGINT",
    "CAST(number AS DECIMAL(18, 2))": "DECIMAL(18,2)",
    "CAST(number * 1000 AS DECIMAL(36, 6))": "DECIMAL(36,6)",
    "CAST(number AS DECIMAL(36, 6))": "DOUBLE",
    "lower(rtrim(text))": "VARCHAR",
    "split_part(text, '.', 2)": "VARCHAR",
    "regexp_matches(text, '^a.*c$')": "BOOLEAN",
    "regexp_matches(text, 'A[.]B', 'i')": "BOOLEAN",
    "regexp_full_match(text, 'a|abc')": "BOOLEAN",
    "regexp_extract(text, $pattern, 1)": "VARCHAR",
    "regexp_extract(text, '(b)[.]')": "VARCHAR",
    "regexp_replace(text, '([ab])[.]', '\\11$')": "VARCHAR",
    "regexp_replace(text, '([ab])[.]', '<\\1>', 'g')": "VARCHAR",
    "row_number() OVER (ORDER BY text, id)": "INTEGER",
    "row_number() OVER (ORDER BY text DESC, id)": "INTEGER",
}
TEXTS = [None, "", "abc", "abc\n", "a\rc", "a.b.a.", "\u0130 \u039f\u03a3\u00a0 ", "\uffee", "😀", HOSTILE]
# Among them an hour that daylight saving skips, and a day that the Julian calendar lacks.
MOMENTS = [None, datetime(2025, 3, 30, 2, 30), datetime(2025, 12, 31, 23, 59, 59, 999_999), datetime(1582, 10, 10)]
NUMBERS = [None, 0.5, 2.5, 3.5, -2.5, 0.285, 1.005, 0.125, 1e8 / 3, 123456789012345.0]


def table(name, **columns):
    return Table(name, "", tuple(Column(column, kind, "") for column, kind in columns.items()), Grain.WHOLE)


VALUES = table("given", id="INTEGER", text="VARCHAR", moment="TIMESTAMP", number="DOUBLE", amount="DECIMAL(18,2)")
RESULT = table("result", id="INTEGER", **{f"c{n}": kind for n, kind in enumerate(EXPRESSIONS.values())})


@pytest.fixture(scope="module")
def given(tmp_path_factory):
    rng, file = random.Random(1), tmp_path_factory.mktemp("given") / "data.parquet"
    numbers = NUMBERS + [rng.uniform(-1, 1) * 10 ** rng.randrange(14) for _ in range(200)]
    rows = [
        (n, TEXTS[n % len(TEXTS)], MOMENTS[n % len(MOMENTS)], number, (n - 100) * 1.25)
        for n, number in enumerate(numbers)
    ]
    with duckdb.connect() as connection:
        connection.execute(f"CREATE TABLE given ({', '.join(' '.join(each) for each in VALUES.layout)})")
        connection.executemany("INSERT INTO given VALUES (?, ?, ?, ?, ?)", rows)
        connection.table("given").to_parquet(str(file))
    return {VALUES: [file]}


@pytest.fixture(scope="module")
def answers(spark, given, tmp_path_factory):
    """Each engine's columns, by their expression."""
    query = f"SELECT id, {', '.join(f'{each} AS c{n}' for n, each in enumerate(EXPRESSIONS))} FROM given"
    found = []
    with duck.connect("1GiB", tmp_path_factory.mktemp("spill")) as connection:
        for engine in (DuckDbEngine(connection), spark):
            folder = tmp_path_factory.mktemp("answers") / "rows"
            engine.write(RESULT, query, PARAMETERS, given, folder)
            (piece,) = duck.collect(connection, RESULT, folder)
            rows = connection.sql(duck.scan(RESULT, [piece.file]) + " ORDER BY id").fetchall()
            found.append({each: [repr(row[n]) for row in rows] for n, each in enumerate(EXPRESSIONS, 1)})
    return found


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_spark_answers_as_duckdb_does(expression, answers):
    of_duckdb, of_spark = answers
    assert of_spark[expression] == of_duckdb[expression]


def test_a_parameter_stays_text(answers):
    assert set(answers[1]["$words"]) == {repr(HOSTILE)}


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("SELECT CAST(text AS INTEGER) AS id FROM given", "Spark could not compute ids .*CAST_INVALID_INPUT"),
        ("SELECT no_such_function(id) AS id FROM given", "Spark could not compute ids .*UNRESOLVED_ROUTINE"),
        ("SELECT id FROM given WHERE regexp_matches(text, text)", "Cannot translate the SQL of ids"),
    ],
)
def test_a_failed_query_is_one_sentence_and_the_next_one_runs(query, cause, spark, given, tmp_path, capfd):
    ids = table("ids", id="INTEGER")
    with pytest.raises(FrAssetsError, match=cause) as failure:
        spark.write(ids, query, {}, given, tmp_path / "failed")
    assert "\n" not in str(failure.value)
    spark.write(ids, "SELECT id FROM given", {}, {VALUES: []}, tmp_path / "empty")
    assert duck.collect(duckdb.connect(), ids, tmp_path / "empty") == []
    assert capfd.readouterr() == ("", "")


def test_a_file_that_spark_cannot_see_names_the_remedy(spark, tmp_path):
    with pytest.raises(FrAssetsError, match="the lake must be at the same path"):
        spark.write(VALUES, "SELECT * FROM given", {}, {VALUES: [tmp_path / "absent.parquet"]}, tmp_path / "rows")
