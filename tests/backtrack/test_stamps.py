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
