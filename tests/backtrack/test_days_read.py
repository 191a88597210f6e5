"""Which days a query is taken to read. Too few would lose rows, so whatever is unclear must stay open."""

from datetime import date, datetime

import pytest

from fr_assets.pipelines.backtrack.reads import analyse
from fr_assets.resources.table import Days
from tests.backtrack.tasks import DAY

REFERENCE = datetime(2024, 3, 10)
PART = '"$part_date"'


@pytest.mark.parametrize(
    ("rest", "first", "last"),
    [
        (f"WHERE {PART} = {DAY}", 10, 10),
        (f"WHERE x AND ({PART} > '@[{{yyyy-MM-dd}}-{{1week}}]' AND {DAY} > {PART})", 4, 9),
        (f"WHERE {PART} BETWEEN '@[{{yyyy-MM}}]-01' AND cast(current_date - interval '1' day as varchar)", 1, 9),
        (f"WHERE date({PART}) = date_add('day', -2, current_date)", 8, 8),
        (f"WHERE {PART} < '@[{{yyyy-MM-dd HH:mm:ss}}]'", None, 10),
        (f"""WHERE "#event_time" > timestamp '2024-03-02 00:00:00' AND "#event_time" < date {DAY}""", 2, 9),
        (f"a JOIN v_user_0 u ON true WHERE a.{PART} = {DAY}", 10, 10),
        (f"WHERE {PART} = {DAY} UNION SELECT 1 FROM ta.v_event_0 WHERE {PART} = '2024-03-02'", 2, 10),
        (f"WHERE {PART} = {DAY} UNION SELECT 1 FROM v_event_0", None, None),
        (f"WHERE {PART} IN ({DAY}, '@[{{yyyy-MM-dd}}-{{2day}}]')", 8, 10),
        (f"WHERE y AND ({PART} = {DAY} OR (x AND {PART} = '2024-03-04'))", 4, 10),
        (f"""WHERE date_format("#event_time", '%Y-%m-%d') = {DAY}""", 10, 10),
        ("""WHERE format_datetime("#event_time", 'yyyyMMdd') = '@[{yyyyMMdd}]'""", 10, 10),
        (f"WHERE replace({PART}, '-', '') < date_format(current_date, '%Y%m%d')", None, 9),
        (f"WHERE date_parse({PART}, '%Y-%m-%d') = date_parse('@[{{yyyyMMdd}}]', '%Y%m%d')", 10, 10),
        (f"WHERE substr({PART}, 1, 7) = '@[{{yyyy-MM}}]'", 1, 31),
        (f"WHERE {PART} LIKE '@[{{yyyy-MM}}]-%'", 1, 31),
        ("""WHERE cast("#event_time" as varchar) LIKE '@[{yyyy-MM-dd}]%'""", 10, 10),
        ("""WHERE date_trunc('day', "#event_time") = current_date""", 10, 10),
        ("""WHERE date_trunc('month', "#event_time") = date_trunc('month', now())""", 1, 31),
        ("""WHERE date_trunc('month', "#event_time") < current_date""", None, 31),
        ("""WHERE "#event_time" <= cast('2024-03-04 23:59:59.999' as timestamp(0))""", None, 5),
        ("""WHERE "#event_time" >= timestamp '2024-03-04 23:59:59.9999'""", 4, None),
        (f"e CROSS JOIN UNNEST(tags) t(tag) WHERE {PART} = {DAY}", 10, 10),
        (f"WHERE {PART} IN ({DAY}, x)", None, None),
        (f"""WHERE cast(date_trunc('day', "#event_time") as varchar) > {DAY}""", None, None),
        (f"WHERE {PART} NOT IN ({DAY})", None, None),
        (f"WHERE {PART} IN (SELECT {DAY})", None, None),
        (f"WHERE {PART} NOT LIKE '@[{{yyyy-MM}}]%'", None, None),
        (f"WHERE {PART} LIKE '2024-03-1%'", None, None),
        (f"WHERE replace({PART}, '-', '') < {DAY}", None, None),
        (f"WHERE {PART} > cast({DAY} as varchar(7))", None, None),
        ("""WHERE date("#event_time" AT TIME ZONE 'Asia/Shanghai') = current_date""", None, None),
        (f"WHERE {PART} = {DAY} OR x", None, None),
        (f"WHERE NOT {PART} = {DAY}", None, None),
        (f"WHERE {PART} NOT BETWEEN {DAY} AND {DAY}", None, None),
        (f"WHERE {PART} > '@[{{yyyyMMdd}}]'", None, None),
        (f"WHERE {PART} <= date_format(current_date, '%Y-%d-%m')", None, None),
        (f"a LEFT JOIN v_user_0 u ON a.{PART} = {DAY}", None, None),
        (f"a JOIN (SELECT {DAY} {PART}) b ON true WHERE b.{PART} = {DAY}", None, None),
    ],
)
def test_days_read(rest, first, last):
    reads = analyse(f"SELECT 1 FROM v_event_0 {rest}", {}, datetime(2020, 1, 1))
    expected = Days(date(2024, 3, first) if first else date.min, date(2024, 3, last) if last else date.max)
    assert reads.days("v_event_0", REFERENCE) == expected


@pytest.mark.parametrize(
    ("sql", "dated"),
    [("SELECT @[{yyyy}]", True), ("SELECT now()", True), ("SELECT 1 -- @[{yyyy}]", False), ("SELECT 'now()'", False)],
)
def test_whether_a_query_depends_on_its_date(sql, dated):
    assert analyse(sql, {}, REFERENCE).dated is dated


def test_a_with_clause_is_no_table():
    sql = """WITH RECURSIVE Counted(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counted WHERE n < 3),
        v_user_0 AS (SELECT * FROM v_user_1) SELECT (SELECT 1 FROM COUNTED) FROM v_user_0, hive.ta.V_EVENT_2"""
    assert analyse(sql, {}, REFERENCE).names == ["v_event_2", "v_user_1"]


@pytest.mark.parametrize(
    ("sql", "needed"),
    [
        ("SELECT count(*), 2 * 3 FROM v_event_0", False),
        ("SELECT * FROM v_event_0 ORDER BY price", False),
        ("WITH a AS (SELECT e.* FROM v_event_0 e) SELECT x FROM (SELECT * FROM a) GROUP BY 1", False),
        ("SELECT 1 FROM v_event_0 WHERE EXISTS (SELECT * FROM v_event_1)", False),
        ('SELECT "#user_id" FROM (SELECT * FROM v_event_0)', True),
        ("SELECT * FROM v_event_0 ORDER BY 1 LIMIT 5", True),
        ("SELECT 1 who UNION ALL (SELECT * FROM v_event_0)", True),
        ("WITH a(who) AS (SELECT * FROM v_event_0) SELECT who FROM a", True),
        ("SELECT who FROM v_event_0 e(who)", True),
        ("SELECT 1 FROM v_event_0 NATURAL JOIN v_user_0", True),
    ],
)
def test_whether_a_query_needs_to_know_who_is_who(sql, needed):
    assert analyse(sql, {}, REFERENCE).needs_user_ids is needed
