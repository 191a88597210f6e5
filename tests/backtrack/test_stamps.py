"""User tasks that take their time from a clock."""

import pytest

from fr_assets.pipelines.backtrack.stamps import takes_time_from_clock
from tests.backtrack.tasks import loose_task, run_files, user_record, user_set


@pytest.mark.parametrize(
    ("sql", "stamped"),
    [
        ('SELECT localtimestamp "#time"', True),
        ('SELECT cast(current_date AS varchar) "#TIME"', True),
        ('WITH a AS (SELECT now() t) SELECT * FROM (SELECT t "#time" FROM a)', True),
        ('SELECT * FROM (VALUES (current_timestamp)) t("#time")', True),
        ('SELECT d "#time" FROM a UNION ALL SELECT now()', True),
        ('SELECT d "#time", current_date - d age FROM a WHERE d < now()', False),
        ('SELECT d "#time" FROM a WHERE d < now() UNION ALL SELECT d FROM b', False),
        ("""SELECT '2024-03-01' "#time", now() seen FROM unnest(x) t(y)""", False),
        ("""SELECT d "#time", now() seen FROM (VALUES date '2024-03-02') t(d)""", False),
        ("""SELECT d "#time" FROM (VALUES (now(), date '2024-03-02')) t(seen, d)""", False),
        ('SELECT d "#time" FROM (VALUES now()) t(d)', True),
        ('SELECT d "#time", now() seen FROM a UNION ALL SELECT d, now() FROM b', False),
        ('(SELECT 1, d "#time" FROM a) UNION (SELECT 1, d FROM a) UNION (SELECT * FROM (SELECT 1, now()))', True),
        ('WITH a(seen, d) AS (SELECT now(), x FROM b) SELECT d "#time" FROM a', False),
        ('WITH a(d, seen) AS (SELECT now(), x FROM b) SELECT A.D "#time" FROM a', True),
        ('SELECT a.t "#time", b.t seen FROM a, (SELECT now() t) b', False),
        ('SELECT b.* FROM (SELECT *, now() "#time" FROM a) b', True),
        ('SELECT (SELECT now()) "#time"', True),
        ('SELECT (SELECT max(d) FROM a WHERE d < now()) "#time"', False),
        ('SELECT if(d < now(), d) "#time" FROM a', False),
        ('SELECT d "#time" FROM unnest(ARRAY[now()]) t(d)', True),
        ('(SELECT now() "#time")', True),
        ('WITH RECURSIVE a(d) AS (SELECT x FROM b UNION ALL SELECT d FROM a) SELECT d "#time", now() n FROM a', False),
    ],
)
def test_whether_the_time_comes_from_a_clock(sql, stamped):
    assert takes_time_from_clock(sql) is stamped


def test_a_stamped_task_overwrites_what_was_set_on_its_date_and_nothing_later(site):
    times = {"a1": "2025-12-02 10:00:00.000", "last": "2025-12-02 23:59:59.999", "next": "2025-12-03 00:00:00"}
    stamps = {"a": "localtimestamp", "b": "now()", "c": "current_date", "d": "'@[{yyyy-MM-dd}]'"}
    site.put("ta-events-1.jsonl", [user_set(time, who, **dict.fromkeys(stamps, 3)) for who, time in times.items()])
    site.run()
    tasks = [
        loose_task(site, name, f'SELECT "#account_id", {stamp} "#time", 99 {name} FROM v_user_0', type="user")
        for name, stamp in stamps.items()
    ]
    query = 'SELECT a, b, c, d FROM v_user_0 ORDER BY "#account_id"'
    run_files(site, *tasks, date="2025-12-02")
    assert site.rows(query) == [(99, 99, 99, 3), (99, 99, 99, 3), (3, 3, 3, 3)]
    run_files(site, *tasks, date="2025-12-02 12:00")
    assert site.rows(query) == [(99, 99, 99, 3), (3, 3, 3, 3), (3, 3, 3, 3)]


def test_an_add_counts_once_whatever_the_time_of_the_row(site):
    times = {
        "clock": ("localtimestamp", 99),
        "ahead": ("localtimestamp + interval '8' hour", 99),
        "east": ("cast(now() at time zone 'Asia/Shanghai' as timestamp)", 99),
        "west": ("cast(now() at time zone 'America/Denver' as timestamp)", 99),
        "behind": ("localtimestamp - interval '1' second", 99),
        "yesterday": ("date_add('day', -1, current_date)", 3),
        "between": ("localtimestamp + interval '30' hour", 99),
        "macro": ("timestamp '@[{yyyy-MM-dd}] 00:00:00'", 3),
        "own": ('"#update_time"', 99),
    }
    for who in times:
        records = [
            user_set("2024-02-01 10:00:00", who, coins=50, tags=["a"]),
            user_set("2024-03-02 10:00:00", who, v=3),
            user_record("user_add", "2024-03-02 10:00:00", who, coins=5, gems=1),
            user_record("user_append", "2024-03-02 10:00:00", who, tags=["b"]),
            user_record("user_add", "2024-03-03 10:00:00", who, coins=100, gems=1),
        ]
        site.put(f"ta-events-{who}.jsonl", records)
    site.run()

    def copying(name, users):
        cases = " ".join(f"WHEN '{who}' THEN cast({times[who][0]} AS timestamp)" for who in users)
        sql = f"""SELECT "#account_id", CASE "#account_id" {cases} END "#time", coins, tags, 99 v, gems seen
            FROM v_user_0 WHERE "#account_id" IN {tuple(users)}"""
        return loose_task(site, name, sql, type="user")

    tasks = copying("clocks", list(times)[:-2]), copying("others", list(times)[-2:])
    assert not run_files(site, *tasks, date="2024-03-02").notices
    assert sorted(site.rows('SELECT "#account_id", v, coins, tags, gems, seen FROM v_user_0')) == sorted(
        (who, v, 155, ["a", "b"], 2, 2) for who, (_, v) in times.items()
    )


def test_a_task_whose_users_depend_on_later_adds_is_warned(site):
    records = [user_set("2024-03-01 10:00:00", who, coins=coins) for who, coins in (("ann", 1), ("bob", 2))]
    records += [user_record("user_add", "2024-03-03 10:00:00", who, coins=n) for who, n in (("ann", 9), ("bob", 1))]
    site.put("ta-events-1.jsonl", records)
    site.run()
    richest = 'SELECT "#account_id", now() "#time", coins FROM v_user_0 ORDER BY coins DESC LIMIT 1'
    (notice,) = run_files(site, loose_task(site, "richest", richest, type="user"), date="2024-03-02").notices
    assert "may count adds or appends twice" in notice
    assert list(site.problems("no_task_in_doubt")) == ["task richest.json"]


def test_later_records_apply_to_the_value_of_a_task_once(site):
    def on(day):
        return f"2024-03-0{day} 10:00:00"

    records = [user_set(on(1), who, coins=50) for who in ("add", "back", "gone", "once", "unset")]
    records += [user_record("user_add", on(2), "add", coins=1), user_record("user_add", on(3), "add", coins=5)]
    site.put("ta-events-1.jsonl", records)
    site.run()
    doubling = 'SELECT "#account_id", localtimestamp "#time", coins * 2 coins FROM v_user_0'
    run_files(site, loose_task(site, "double", doubling, type="user"), date="2024-03-02")
    later = [("del", "back"), ("add", "back"), ("del", "gone"), ("setOnce", "once"), ("unset", "unset")]
    site.put("ta-events-2.jsonl", [user_record(f"user_{action}", on(4), who, coins=7) for action, who in later])
    site.run()
    assert dict(site.rows('SELECT "#account_id", coins FROM v_user_0')) == {
        "add": 107,
        "back": 7,
        "once": 100,
        "unset": None,
    }
