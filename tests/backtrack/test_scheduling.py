"""Tasks in the home: their parents, their due days, backfills, and being redone."""

from datetime import date

import pytest

from fr_assets.pipelines.fundraising.samples.events import LANDING
from fr_assets.resources.table import Days
from tests.backtrack.tasks import DAY, EVENT, days_written, home_task, run_files, track

YESTERDAY = "'@[{yyyy-MM-dd}-{1day}]'"
COUNTING = """SELECT 'system' "#account_id", 'count' "#event_name", "$part_date" "#time", count({what}) n
    FROM v_event_0 WHERE "$part_date" = {day} AND "$part_event" = '{event}' GROUP BY "$part_date" """
COUNTS = """SELECT "$part_date", n FROM v_event_0 WHERE "$part_event" = 'count' ORDER BY 1"""


@pytest.fixture
def set_today(monkeypatch):
    return lambda day: monkeypatch.setattr("fr_assets.pipelines.backtrack.step.today", lambda: date(2024, 3, day))


def visits(*days):
    return [track("visit", f"2024-03-{day:02} 10:00:00") for day in days]


def test_a_task_is_due_where_its_days_have_rows_and_only_those_that_change_are_redone(site, set_today):
    set_today(9)
    home_task(site, "visits", COUNTING.format(what="*", day=YESTERDAY, event="visit"))
    home_task(site, "users", COUNTING.format(what='"#user_id"', day=DAY, event="visit"), type="user")
    site.put("ta-events-1.jsonl", visits(1, 1, 3, 5, 9))
    assert days_written(site.run(), "visits") == ["2024-03-02", "2024-03-04", "2024-03-06"]
    assert not site.run().written

    site.put("ta-events-2.jsonl", visits(3))
    report = site.run()
    assert days_written(report, "visits") == ["2024-03-04"]
    # Who is who on later days can depend on it.
    assert days_written(report, "users") == ["2024-03-03", "2024-03-05", "2024-03-09"]
    set_today(10)
    assert site.status()["stale"] == {"backtrack/visits": ["2024-03-10"]}
    site.run(retract=("ta-events-1.jsonl",))
    assert site.rows(COUNTS) == [("2024-03-03", 1)]


def test_other_tasks_are_due_daily_or_once(site, set_today):
    home_task(site, "snapshot", f"SELECT {EVENT}, {DAY} label")
    home_task(site, "constant", f"SELECT {EVENT}, 'constant' label")
    set_today(5)
    site.run(redo=Days(date(2024, 3, 1), date(2024, 3, 2)))
    site.run()
    set_today(7)
    site.run()
    labels = [f"2024-03-0{day}" for day in (1, 2, 5, 6, 7)]
    assert site.rows("SELECT label FROM v_event_0 ORDER BY 1") == [(each,) for each in (*labels, "constant")]


def test_history_is_run_or_said_to_be_left_out(site, set_today):
    set_today(9)
    query = COUNTING.format(what="*", day=DAY, event="visit")
    home_task(site, "listed", query.replace(f"= {DAY}", f"IN ({DAY}, {YESTERDAY})"))
    home_task(site, "unclear", query.replace(f"= {DAY}", f"= trim({DAY})"))
    site.put("ta-events-1.jsonl", visits(3))
    report = site.run()
    assert days_written(report, "listed") == ["2024-03-03", "2024-03-04"]
    assert days_written(report, "unclear") == ["2024-03-09"]
    assert [each.split()[0] for each in report.notices if "backfill" in each] == ["unclear.json"]
    set_today(10)
    assert site.run().notices == []


def test_a_seven_day_backfill_run_twice_leaves_each_row_once(site):
    site.put("ta-events.jsonl", visits(*range(1, 8), 4))
    site.run()
    home_task(site, "visits", COUNTING.format(what="*", day=DAY, event="visit"))
    for _ in range(2):
        report = site.run(redo=Days(date(2024, 3, 1), date(2024, 3, 7)), selection=frozenset({"backtrack/visits"}))
        assert len(report.written) == 7
        assert site.rows(COUNTS) == [(f"2024-03-0{day}", 2 if day == 4 else 1) for day in range(1, 8)]


def test_a_change_of_text_reaches_the_tasks_that_depend_on_it(site):
    LANDING.write(site.inbox, files=1, lines=20)
    views = f"""SELECT 'system' "#account_id", 'view' "#event_name", event_time "#time" FROM landing_events
        WHERE day = date {DAY} ORDER BY event_time LIMIT """
    home_task(site, "views", views + "5")
    home_task(site, "counts", COUNTING.format(what="*", day=DAY, event="view"), depends_on=["views.json"])
    with site.open() as (_, catalog):
        assert catalog.parents["backtrack/views"] == ["landing_events"]
        assert catalog.parents["backtrack/counts"] == [
            "ta_records",
            "ta_properties",
            "ta_keyed_events",
            "backtrack/views",
        ]
        assert catalog.select("views,counts.json") == {"backtrack/views", "backtrack/counts"}
    site.run()
    assert site.rows(COUNTS) == [("2025-12-02", 5)]
    home_task(site, "views", views + "3")
    site.run()
    assert site.rows(COUNTS) == [("2025-12-02", 3)]


def test_a_date_that_was_imported_keeps_its_time_when_it_is_redone(site, set_today):
    set_today(1)
    sql = f"SELECT {EVENT}, '@[{{HH:mm}}]' clock"
    run_files(site, home_task(site, "clock", sql), date="2024-03-01 15:13")
    assert not site.run().written
    home_task(site, "clock", sql + ", 1 added")
    site.run()
    assert site.rows("SELECT clock, added FROM v_event_0") == [("15:13", 1)]


def test_a_broken_file_fails_a_run_alone_and_no_retraction(site):
    site.put("ta-events.jsonl", visits(1))
    home_task(site, "broken", "SELEC 1 FROM")
    home_task(site, "visits", COUNTING.format(what="*", day=DAY, event="visit"))
    (failure,) = site.run(may_fail=True).failures
    assert "broken.json" in failure
    assert site.rows(COUNTS) == [("2024-03-01", 1)]
    site.run(retract=("ta-events.jsonl",))
    assert site.rows(COUNTS) == []


def test_one_bad_date_does_not_hold_up_the_others(site):
    home_task(site, "fragile", f"SELECT {EVENT}, 6 / (@[{{d}}] - 2) n")
    (failure,) = site.run(may_fail=True, redo=Days(date(2024, 3, 1), date(2024, 3, 3))).failures
    assert "fragile.json failed for 2024-03-02" in failure
    assert site.rows("SELECT n FROM v_event_0 ORDER BY 1") == [(-6,), (6,)]
