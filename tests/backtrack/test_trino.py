from datetime import date, datetime
from decimal import Decimal

import duckdb
import pytest

from fr_assets.pipelines.backtrack.errors import TaskError
from fr_assets.pipelines.backtrack.step import TRINO
from fr_assets.pipelines.backtrack.trino import translate
from fr_assets.resources import duck

ROW = """(
    SELECT DATE '2024-03-01' d, TIMESTAMP '2024-03-01 23:00:00' t, 7 n, ARRAY[3, 1, 3, 2] items,
        9007199254740993 big, 'a,b' csv
)"""


@pytest.fixture(scope="module")
def value_of(tmp_path_factory):
    with duck.connect("256MiB", tmp_path_factory.mktemp("spill")) as connection:
        connection.execute(TRINO.text)
        reference = datetime(2018, 7, 1, 15, 13, 23, 234_000)
        yield lambda text: connection.execute(translate(f"SELECT {text} FROM {ROW}", reference)).fetchone()[0]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("n / 2", 3),
        ("-n / 2", -3),
        ("sum(n) / count(*) / 2", 3),
        ("big / 1", 9007199254740993),
        ("n / 2e0", 3.5),
        ("cast(2.5e0 as integer)", 3),
        ("cast(-2.5 as bigint)", -3),
        ("cast(big as bigint)", 9007199254740993),
        ("cast(sum(big) as bigint)", 9007199254740993),
        ("try_cast(csv as integer)", None),
        ("cast('1.25' as decimal(5, 2))", Decimal("1.25")),
        ("cast(d - interval '1' day as varchar)", "2024-02-29"),
        ("interval '1' month + d - interval '1' day", date(2024, 3, 31)),
        ("d + n * interval '1' day", date(2024, 3, 8)),
        ("d - interval '-1' day", date(2024, 3, 2)),
        ("cast(date_add('day', -1, d) as varchar)", "2024-02-29"),
        ("date_add('week', max(n) - 6, max(d))", date(2024, 3, 8)),
        ("max(t) + interval '2' hour", datetime(2024, 3, 2, 1)),
        ("date_trunc('hour', max(t))", datetime(2024, 3, 1, 23)),
        ("(select max(d) from (select d)) + interval '1' day", date(2024, 3, 2)),
        ("cast(avg(n) - 0.5 as integer)", 7),
        ("cast(json_extract('[4]', '$[0]') as integer)", 4),
        ("cast(n > 1 as integer) + cast('12' as integer)", 13),
        ("transform(items, x -> day(d + x * interval '1' day))", [4, 2, 4, 3]),
        ("split(max(csv), ',')", ["a", "b"]),
        ("split(max(csv), chr(44))", ["a", "b"]),
        ("date_add('quarter', 1, d)", date(2024, 6, 1)),
        ("date_add('day', 1, first_value(d) over (order by n))", date(2024, 3, 2)),
        ("date_add('month', 1, date '2024-01-31')", date(2024, 2, 29)),
        ("date_add('hour', 2, t)", datetime(2024, 3, 2, 1)),
        ("date_trunc('year', d)", date(2024, 1, 1)),
        ("date_trunc('day', t)", datetime(2024, 3, 1)),
        ("date_diff('day', t, t + interval '2' hour)", 0),
        ("date_diff('day', t + interval '49' hour, t)", -2),
        ("date_diff('month', date '2024-01-31', d)", 1),
        ("date_diff('week', d, date '2024-03-07')", 0),
        ("date_diff('year', date '2023-12-31', d)", 0),
        ("sequence(d, d + interval '1' day, interval '1' day)", [date(2024, 3, 1), date(2024, 3, 2)]),
        ("parse_datetime('01/03/2024 05:06:07.089', 'dd/MM/yyyy HH:mm:ss.SSS')", datetime(2024, 3, 1, 5, 6, 7, 89_000)),
        ("current_date", date(2018, 7, 1)),
        ("localtimestamp(3)", datetime(2018, 7, 1, 15, 13, 23, 234_000)),
        ("to_unixtime(now())", 1530458003.234),
        ("split_part(csv, ',', 2)", "b"),
        ("split_part(csv, ',', 3)", None),
        ("split('x' || chr(9) || 'y', chr(0009))", ["x", "y"]),
        ("split(array['x', 'y'], chr(0009))", ["x", "y"]),
        ("regexp_extract(csv, 'z')", None),
        ("regexp_extract(csv, ',(.)', 1)", "b"),
        (r"regexp_replace(csv, '(\w)', '$1\$')", "a$,b$"),
        ("regexp_replace(csv, '[ab]')", ","),
        ("array_distinct(items)", [3, 1, 2]),
        ("any_match(items, x -> x > 2)", True),
        ("all_match(items, x -> x > 2)", False),
        ("none_match(items, x -> x > 3)", True),
        ("any_match(array[1, null], x -> x > 2)", None),
        ("reduce(items, 0, (s, x) -> s + x, s -> s * 10)", 90),
        ("approx_distinct(n)", 1),
        ("extract(dow from date '2024-03-03')", 7),
        ("extract(day_of_week from d)", 5),
        ("extract(day_of_year from d) + extract(day_of_month from d)", 62),
        ("extract(yow from date '2023-01-01')", 2022),
        ("extract(hour from now())", 15),
        ("millisecond(localtimestamp)", 234),
        ("hour(t at time zone 'Asia/Shanghai')", 7),
        ("extract(dow from (t at time zone 'Asia/Shanghai'))", 6),
        ("date(at_timezone(t, 'Asia/Shanghai'))", date(2024, 3, 2)),
        ("cast(now() at time zone 'America/New_York' as timestamp)", datetime(2018, 7, 1, 11, 13, 23, 234_000)),
        ("date_format(from_unixtime(0, 'Asia/Kolkata'), '%H:%i')", "05:30"),
        ("format_datetime(t at time zone '+08:00', 'HH:mm')", "07:00"),
        ("format_datetime(t at time zone '-03:30', 'HH:mm')", "19:30"),
        ("hour(with_timezone(t, 'Asia/Shanghai'))", 23),
        ("hour(with_timezone(t, 'Asia/Shanghai') at time zone 'UTC')", 15),
        ("hour(with_timezone(t, '+08:00') at time zone 'UTC')", 15),
        ("to_unixtime(from_unixtime(5, 'Asia/Shanghai'))", 5.0),
        ("t at time zone 'Asia/Shanghai' = t", True),
        ("array[array_position(items, 2), array_position(items, 9), array_position(items, null)]", [4, 0, None]),
        ("array[contains(items, 9), contains(array[1, null], 1), contains(array[1, null], 2)]", [False, True, None]),
        ("array[array_max(items), array_min(array[1, null])]", [3, None]),
        ("not contains(items, 9) and contains(array_agg(n) over (), 7)", True),
        ("sequence(3, 1) || sequence(1, 2)", [3, 2, 1, 1, 2]),
        ("cast(csv as varchar(2))", "a,"),
        ("cast(max(d) as varchar(10))", "2024-03-01"),
        ("cast(null as varchar(2))", None),
        ("try_cast(big as varchar(2))", None),
        ("array[substr(csv, 0), substr(csv, 0, 2), substr(csv, -4, 3), substr(csv, 2, -1)]", ["", "", "", ""]),
        ("array[substr(csv, -3), substring(csv from 2 for 1), substr(csv, 0, null)]", ["a,b", ",", None]),
        ("substr(substr(max(csv), 2), -1, 5)", "b"),
        ("split('a,b,c', ',', 2) || split(csv, ',', 1) || split(csv, ',', 5)", ["a", "b,c", "a,b", "a", "b"]),
        ("url_extract_parameter('https://example.org/?ab=1&b=x%26+y#b=2', 'b')", "x& y"),
    ],
)
def test_an_expression_has_trinos_value(value_of, expression, expected):
    value = value_of(expression)
    assert (value, type(value)) == (expected, type(expected))


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("n / 0", "Division by zero"),
        ("cast(big as varchar(2))", "9007199254740993 cannot be represented"),
        ("cast(csv as char(5))", "use varchar"),
        ("cast(array[csv] as array(varchar(2)))", "use varchar"),
        ("t at time zone 'Asia/Shanghai'", "keep no zone"),
        ("date_trunc('day', from_unixtime(n, 'Asia/Shanghai'))", "keep no zone"),
        ("extract(timezone_hour from with_timezone(t, 'Asia/Shanghai'))", "keep no zone"),
        ("hour(from_unixtime(n, 8, 0))", "name a zone"),
    ],
)
def test_an_expression_without_trinos_value_fails(value_of, expression, cause):
    with pytest.raises((duckdb.Error, TaskError), match=cause):
        value_of(expression)
