from datetime import datetime

import pytest

from fr_assets.pipelines.backtrack.retract import retract_tasks, tasks_among
from fr_assets.resources.errors import FrAssetsError
from tests.backtrack.tasks import DAY, EVENT, home_task, loose_task, run_files, track, user_set

COHORTS = """
WITH joined AS (SELECT "#user_id" uid, "$part_date" cohort FROM v_event_0 WHERE "$part_event" = 'join')
SELECT 'finance' "#account_id", 'cohort_value' "#event_name", cohort "#time", sum(paid) total,
    CASE cast(cohort AS timestamp) WHEN CURRENT_DATE - interval '1' day THEN 'first'
        WHEN CURRENT_DATE - interval '6' day THEN 'seventh' END age
FROM ta.v_event_0 JOIN joined ON uid = "#user_id" AND "$part_date" >= cohort
WHERE "$part_event" = 'pay' GROUP BY cohort;
"""


def test_an_event_task_and_a_user_task_over_base_data(site):
    joins = [track("join", f"2024-03-0{day} 08:00:00", who) for who, day in (("ann", 1), ("bob", 1), ("cat", 6))]
    paid = (("ann", 1, 10), ("ann", 3, 5.5), ("bob", 5, 30), ("cat", 6, 7), ("cat", 2, 100))
    pays = [track("pay", f"2024-03-0{day} 09:00:00", who, paid=amount) for who, day, amount in paid]
    site.put("ta-events.jsonl", [*joins, *pays, user_set("2024-03-01 00:00:00", coins=40)])
    site.run()
    doubled = 'select "#account_id", localtimestamp "#time", coins * 2 coins from v_user_0'
    files = loose_task(site, "cohorts", COHORTS), loose_task(site, "coins", doubled, type="user")
    for _ in range(2):
        run_files(site, *files, date="2024-03-07")
        assert site.rows('SELECT "$part_date", total, age FROM v_event_0 WHERE total > 0 ORDER BY 1') == [
            ("2024-03-01", 45.5, "seventh"),
            ("2024-03-06", 7, "first"),
        ]
        assert site.rows('SELECT "#account_id", coins FROM v_user_0') == [("ann", 80)]


def test_types_times_and_rejected_rows(site):
    sql = """
    SELECT id "#Distinct_ID", name "#event_name", moment "#time", 1 AS "Run_Date", true ok, date '2024-01-02' since,
        split('a' || chr(9) || 'b', chr(0009)) tags, map(array['k'], array[1]) extra, NULL nothing, 5 "#user_id"
    FROM (VALUES ('1', 'e', '2024-03-01 01:02:03'), ('2', 'e', '2024-03-01 01:02:03.456'), ('3', 'e', '2024-03-01'),
        ('', 'e', '2024-03-01'), (NULL, 'e', '2024-03-01'), ('4', 'e', '2024-02-30'), ('5', 'e', NULL),
        ('6', 'e', 'epoch'), ('7', NULL, '2024-03-01')) t(id, name, moment)"""
    report = run_files(site, loose_task(site, "Mixed 类型", sql, property_desc={"OK": "Went well"}))
    assert report.notices[-1].endswith(
        "2 with no #account_id or #distinct_id, 1 with no #event_name, 3 with no usable #time."
    )
    times = [datetime(2024, 3, 1, 1, 2, 3), datetime(2024, 3, 1, 1, 2, 3, 456_000), datetime(2024, 3, 1)]
    assert site.rows('SELECT * EXCLUDE ("#user_id") FROM v_event_0 ORDER BY "#distinct_id"') == [
        (None, str(n), "e", time, "e", "2024-03-01", 1, True, datetime(2024, 1, 2), ["a", "b"], '{"k":1}')
        for n, time in enumerate(times, 1)
    ]
    assert site.rows("SELECT name, type FROM ta_dictionary WHERE display_name = 'Went well'") == [("ok", "boolean")]


def test_a_property_may_have_any_name_that_the_views_use_themselves(site):
    names = "id person account rows who kind day properties filename event_time result app_id".split()
    site.put("ta-events.jsonl", [user_set("2024-03-01 00:00:00") | {"properties": dict.fromkeys(names, 1)}])
    site.run()
    columns = ", ".join(f'"{name}" + 1 "{name}"' for name in names)
    run_files(site, loose_task(site, "t", f'SELECT "#account_id", now() "#time", {columns} FROM v_user_0', type="user"))
    assert site.rows("SELECT COLUMNS('^[a-z]') FROM v_user_0") == [(2,) * len(names)]


def test_an_appid_and_a_display_name_stay_text(site):
    odd = "it's\0 <b>é</b>"
    run_files(site, loose_task(site, "odd", f"SELECT {EVENT}", appid=odd, event_desc={"made": odd, "unused": None}))
    assert site.rows("SELECT appid, display_name FROM ta_dictionary, v_event_0 WHERE kind = 'event'") == [(odd, odd)]


def test_the_latest_time_wins_then_the_later_date_and_null_changes_nothing(site):
    site.put("ta-events.jsonl", [user_set("2024-03-05 00:00:00", who, tier="base") for who in ("old", "tie", "null")])
    site.run()
    sql = f"""SELECT * FROM (VALUES ('old', date '2024-03-04', {DAY}), ('tie', date '2024-03-05', {DAY}),
        ('null', date '2024-03-09', NULL)) t("#account_id", "#time", tier)"""
    task = loose_task(site, "tiers", sql.replace("yyyy-MM-dd", "EEE"), type="user")
    for date in ("2024-03-08", "2024-03-07"):
        run_files(site, task, date=date)
    assert dict(site.rows('SELECT "#account_id", tier FROM v_user_0')) == {"old": "base", "tie": "Fri", "null": "base"}


def test_a_task_sees_the_tasks_that_it_names_and_no_other(site):
    site.put("ta-events.jsonl", [track("base", "2024-03-01 00:00:00")])
    site.run()
    counting = f"SELECT {EVENT}, '{{}}' task, count(*) seen FROM v_event_0"
    files = [
        loose_task(site, "after", counting.format("after"), depends_on=["first"]),
        loose_task(site, "first", counting.format("first")),
        loose_task(site, "apart", counting.format("apart")),
    ]
    for given in (files, files[:1]):
        run_files(site, *given)
        assert dict(site.rows("SELECT task, seen FROM v_event_0 WHERE seen > 0")) == {
            "first": 1,
            "after": 2,
            "apart": 1,
        }


def test_a_rerun_replaces_its_date_and_a_task_without_a_date_is_kept_once(site):
    constant = loose_task(site, "constant", f"SELECT {EVENT}, 'constant' label")
    for date in ("2024-03-01", "2024-03-02"):
        run_files(site, constant, loose_task(site, "daily", f"SELECT {EVENT}, {DAY} label"), date=date)
    assert site.rows("SELECT label FROM v_event_0 ORDER BY 1") == [("2024-03-01",), ("2024-03-02",), ("constant",)]
    run_files(site, loose_task(site, "daily", f"SELECT {EVENT}, {DAY} label WHERE false"), date="2024-03-01")
    run_files(site, loose_task(site, "constant", f"SELECT {EVENT}, 'moved' label", appid="other"))
    assert site.rows("SELECT label FROM v_event_0") == [("2024-03-02",)]
    assert site.rows("SELECT label FROM v_event_1") == [("moved",)]


def test_output_outlives_its_file_until_it_is_retracted(site):
    file = home_task(site, "once", f"SELECT {EVENT}")
    site.run()
    with site.open() as (home, _):
        assert tasks_among(home, ["once.json", "other.json"]) == ["once.json"]
        with pytest.raises(FrAssetsError, match="would run again"):
            retract_tasks(home, ["once.json"])
        file.unlink()
        assert site.rows("SELECT count(*) FROM v_event_0") == [(1,)]
        retract_tasks(home, ["once.json"])
    assert site.rows("SELECT count(*) FROM v_event_0") == [(0,)]


def test_a_crash_before_the_commit_keeps_the_earlier_rows(site, monkeypatch):
    home_task(site, "edited", f"SELECT {EVENT}, 1 n")
    site.run()
    home_task(site, "edited", f"SELECT {EVENT}, 2 n, 3 added")
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr("fr_assets.resources.lake.Lake.commit", lambda *_: exit())
        site.run()
    assert site.rows("SELECT n, added FROM v_event_0") == [(1, None)]
    site.run()
    assert site.rows("SELECT n, added FROM v_event_0") == [(2, 3)]
