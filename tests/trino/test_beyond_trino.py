"""What a real Trino cannot be asked: the reference time, SQL that it would refuse, and very large queries."""

from datetime import date, datetime
from functools import partial

import pytest

from fr_assets.pipelines.backtrack.errors import TaskError
from fr_assets.pipelines.backtrack.sandbox import run_command
from fr_assets.pipelines.backtrack.trino.translation import translate
from fr_assets.resources import duck

ROW = """
CREATE SCHEMA ta;
CREATE VIEW ta.t AS SELECT DATE '2024-03-01' d, TIMESTAMP '2024-03-01 23:00:00' ts, 7 n, 2.5::DOUBLE x, 'a,b' s,
    '2024-03-01' AS "$part_date", '12' digits, ['x', 'y'] tags, '{"a": {"b": 1}}'::JSON object, 3::UTINYINT small
"""


@pytest.fixture
def ask(tmp_path):
    """A query's rows, and what its translation warns of."""
    with duck.connect("256MiB", tmp_path) as connection:
        connection.execute(ROW)
        execute = partial(run_command, connection)

        def ask(query):
            translation = translate(query, datetime(2018, 7, 1, 15, 13, 23, 234_000), execute)
            return execute(translation.sql), translation.uncovered

        yield ask


def test_the_clocks_read_the_reference_time(ask):
    moment = datetime(2018, 7, 1, 15, 13, 23, 234_000)
    clocks = "current_date, localtimestamp, localtimestamp(3), now(), current_timestamp, to_unixtime(now())"
    assert ask(f"SELECT {clocks}") == ([(moment.date(), *[moment] * 4, 1530458003.234)], [])


def test_a_time_with_a_zone_comes_out_as_its_instant(ask):
    zoned = "with_timezone(ts, 'Asia/Shanghai')"
    instant = datetime(2024, 3, 1, 15)
    assert ask(f"SELECT {zoned}, array[{zoned}], n FROM t") == ([(instant, [instant], 7)], [])


@pytest.mark.parametrize(
    ("query", "row"),
    [
        ("SELECT d = '2024-03-01', ts > '2024-03-01 22:00:00', d IN ('2024-03-01'), now() > '2018-01-01'", (True,) * 4),
        ("SELECT \"$part_date\" = DATE '2024-03-01', digits = 12, n = '7'", (True,) * 3),
        ('SELECT "$part_date" BETWEEN current_date AND d, "$part_date" < ts', (True, True)),
        ("SELECT CASE WHEN n > 1 THEN d ELSE '2020-01-01' END", (date(2024, 3, 1),)),
        ("SELECT n / 2 AS half, half + 1, small / 2", (3, 4, 1)),
        ("SELECT n::varchar, ta.t.n, t.n", ("7", 7, 7)),
        ("SELECT split(tags, chr(0009)), json_extract_scalar(object, '$.a.b'), object.a.b", (["x", "y"], "1", 1)),
    ],
)
def test_what_trino_refuses_and_can_mean_only_one_thing_runs(ask, query, row):
    assert ask(f"{query} FROM ta.t") == ([row], [])


@pytest.mark.parametrize(
    "query",
    [
        "SELECT n / 2 AS half FROM t WHERE half = 3 GROUP BY half HAVING half > 1",
        "SELECT max(n) / 2 FROM t GROUP BY ALL",
        "SELECT DISTINCT ON (s) n / 2 FROM t",
        "SELECT n / 2 FROM (SELECT * EXCEPT (s) FROM t)",
        "SELECT x / 2 FROM (SELECT * REPLACE (n AS x) FROM t)",
        "SELECT n / 2 FROM t NATURAL JOIN (SELECT 7 n)",
    ],
)
def test_clauses_that_trino_lacks_run(ask, query):
    assert ask(query) == ([(3,)], [])


@pytest.mark.parametrize(
    ("expression", "value", "named"),
    [
        ("ascii(s) / 2", 48, "ascii"),
        ("ifnull(NULL, n)", 7, "ifnull"),
        ("hash(s) % 1", 0, "hash"),
        ("quantile_cont(n, 0.5) OVER ()", 7, "quantile_cont"),
        ("tags[n - 5:2]", ["y"], "bracket"),
        ("struct_pack(half := n / 2).half", 3, "struct_pack"),
        ("strftime(ts, '%H')", "23", "strftime"),
        ("try(median(DISTINCT n) FILTER (WHERE n > 1) / 2)", 3.5, "median"),
        ("string_agg(s, '$a' ORDER BY n) OVER ()", "a,b", "string_agg"),
        ("list_transform(tags, tag -> tag || s)", ["xa,b", "ya,b"], "list_transform"),
        ("s ILIKE 'A%'", True, "ilike"),
        ("s || n", "a,b7", "concat(varchar, integer)"),
        ("coalesce(d, '2020-01-01')", date(2024, 3, 1), "coalesce(date, varchar)"),
        ("cast(tags as varchar)", "[x, y]", "a cast from array to varchar"),
    ],
)
def test_a_function_without_a_record_runs_and_is_named(ask, expression, value, named):
    assert ask(f"SELECT {expression} FROM t") == ([(value,)], [named])


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("SELECT no_such_thing(n) FROM t", "the function no_such_thing is not supported"),
        ("SELECT upper(tags) FROM t", r"the function upper\(array\(varchar\)\) is not supported"),
        ("SELECT missing FROM t", 'the column "missing" is in none'),
        ("SELECT u.n FROM t", 'the column "n" is in none'),
        ("SELECT n FROM t a, t b", "the name n is ambiguous: a and b both have it"),
        ('SELECT "abs(1) + abs"(2)', "abs is not supported"),
        ('SELECT extract("1; CREATE TABLE made AS SELECT abs" FROM 1)', "is not supported$"),
        ("SELECT cast(n as array) FROM t", "must name the types inside it"),
        (f"SELECT {'9' * 5000}", "more than 38 digits"),
        ("SELECT 'x' IN UNNEST(tags) FROM t", "only in a FROM clause"),
        (f"SELECT n c0, {', '.join(f'c{n} + c{n} c{n + 1}' for n in range(40))} FROM t", "too large once translated"),
        ("SELECT 1 UNION SELECT 1, 2", "different numbers of columns"),
        ("SELECT * FROM UNNEST(1)", "UNNEST takes arrays and maps, not integer"),
        ("SELECT cast(n * 100 as varchar(2)) FROM t", r"failed: Value 700 cannot be represented as varchar\(2\)$"),
    ],
    ids=lambda text: text[:40],
)
def test_a_query_that_cannot_run_says_why(ask, query, cause):
    with pytest.raises(TaskError, match=cause):
        ask(query)


def test_text_in_a_query_stays_text(ask):
    text = "$x $RESULT @sum( _item ${choices: } trino_fail( ''"
    query = f"SELECT transform(tags, _item -> greatest('{text}', '')), ifnull('{text}', s) AS \"$x _a\" FROM t"
    assert ask(query)[0] == [([text[:-1]] * 2, text[:-1])]


def test_long_chains_and_nested_calls_stay_small(ask):
    nested = "n"
    for _ in range(20):
        nested = f"greatest({nested}, 1)"
    sums, tests = " + ".join(["n"] * 200), " OR ".join(f"n = {each}" for each in range(2000))
    assert ask(f"SELECT {nested}, {sums}, {tests} FROM t")[0] == [(7, 1400, True)]
    assert len(ask(" UNION ALL ".join(["SELECT 1"] * 300 + ["SELECT 2.5"]))[0]) == 301
