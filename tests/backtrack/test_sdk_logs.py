"""The logs that ThinkingData's SDKs write."""

import re
from datetime import date

import pytest

from fr_assets.catalog.catalog import Catalog
from fr_assets.ingest.json_lines import JsonLines
from fr_assets.ingest.names import source_meant_for
from fr_assets.ingest.source import Source
from fr_assets.settings import Settings
from tests.backtrack.tasks import DAY, days_written, home_task, track, update, user_record, user_set

NOON = "2024-03-01 12:00:00"


def line(minute, record_type, account, **rest):
    return {"#type": record_type, "#time": f"2025-12-02 10:0{minute}:00.000", "#account_id": account, **rest}


LOG = [
    line(0, "track", "a1", properties={"price": 2}) | {"#event_name": "buy"},
    line(1, "user_set", "a1", properties={"level": 3, "coins": 50, "guild": "x", "tags": ["a"]}),
    line(2, "user_add", "a1", properties={"coins": 5}),
    line(3, "user_setOnce", "a1", properties={"level": 9, "first": 1}),
    line(4, "user_append", "a1", properties={"tags": ["b"]}),
    line(5, "user_unset", "a1", properties={"guild": 0}),
    line(6, "user_set", "a2", properties={"level": 1}),
    line(7, "user_del", "a2"),
]


def test_a_log_says_what_to_set_and_counts_once_it_is_set(site):
    site.put("log.2025-12-02-10", LOG)
    site.put("other.log.2025-12-02", ['{"status": 200}'])
    site.run()
    problems = site.problems()
    assert problems["log.2025-12-02-10"].endswith("mostly: #app_id is missing: set backtrack.default_appid.")
    assert "not a ThinkingData record" in problems["other.log.2025-12-02"]

    site.settings["backtrack"] = {"default_appid": "game"}
    site.run()
    assert list(site.problems()) == ["other.log.2025-12-02"]
    assert site.rows('SELECT "#event_name", price FROM v_event_0') == [("buy", 2)]
    assert site.rows('SELECT "#account_id", level, coins, first, tags, guild FROM v_user_0') == [
        ("a1", 3, 55, 1, ["a", "b"], None)
    ]


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("log.2025-12-02", "ta_event_logs"),
        ("log.2025-12-02_0", "ta_event_logs"),
        ("log.2025-12-02-10_12", "ta_event_logs"),
        ("eu-1.game.log.2025-12-02-10", "ta_event_logs"),
        ("gamelog.2025-12-02-10_0", "ta_event_logs"),
        ("page_change.log.2025-12-02", "page_changes"),
        ("sampled-1000.tsv.log.2025-12-02", "sampled_logs"),
        ("shop.log.2025-12-02", "own"),
        ("log.2025-12-02.txt", None),
        ("error.log.1", None),
    ],
)
def test_a_log_name_is_taken_only_if_no_other_source_wants_it(tmp_path, name, source):
    own = Source("own", "", re.escape("shop.log.2025-12-02"), "", JsonLines(("id",)), (), {})
    found, _ = source_meant_for(name, [*Catalog(Settings(), tmp_path).sources, own])
    assert (found and found.name) == source


def test_presets_objects_and_values_that_do_not_suit_their_record(site):
    site.settings["backtrack"] = {"default_appid": "shop"}
    properties = {"#lib": "go", "#zone_offset": 8, "hero": {"hp": 1}, "bag": [{"id": 1}]}
    records = [
        track("buy", "2024-03-01 11:00:00", app=None, bag=[]),
        update("buy", NOON, 7, **properties) | {"#ip": "192.0.2.1", "#uuid": "u1"},
        user_set(NOON, 7) | {"properties": [], "#uuid": "u2"},
        user_record("user_add", NOON, 7, coins="5", gems=2),
        user_record("user_unset", NOON, 7, never=0),
    ]
    site.put("game.log.2024-03-01_0.gz", records)
    assert site.run().notices[-1].endswith(": coins (text).")
    columns = '"#lib", "#zone_offset", "#ip", "#uuid", "#event_id", hero, bag, hour("#event_time")'
    assert site.rows(f"SELECT {columns} FROM v_event_0 ORDER BY 8") == [
        (None, None, None, None, None, None, "[]", 11),
        ("go", 8, "192.0.2.1", "u1", "7", '{"hp":1}', '[{"id":1}]', 12),
    ]
    assert site.rows('SELECT * EXCLUDE ("#user_id", "#update_time") FROM v_user_0') == [("7", None, 2)]


def test_a_record_of_another_day_redoes_the_dates_whose_events_it_changes(site):
    def first(day):
        return track("install", f"2024-03-0{day} 10:00:00", paid=100) | {"#first_check_id": "phone"}

    sql = f"""SELECT 'system' "#account_id", 'total' "#event_name", {DAY} "#time", sum(paid) total
        FROM v_event_0 WHERE "$part_date" = {DAY}"""
    home_task(site, "totals", sql)
    orders = [update("order", f"2024-03-0{day} 10:00:00", day, paid=day) for day in (2, 3)]
    site.put("log.2024-03-04", [*orders, first(4)])
    site.run()
    site.put("log.2024-03-05", [update("order", "2024-03-05 10:00:00", 2, state="sent"), first(1)])
    assert days_written(site.run(), "totals") == [f"2024-03-0{day}" for day in (1, 2, 4, 5)]
    totals = 'SELECT day("#event_time"), total FROM v_event_0 WHERE total > 0 ORDER BY 1'
    assert site.rows(totals) == [(1, 100), (3, 3), (5, 2)]

    site.put("log.2024-03-06", [track("visit", "2024-03-06 10:00:00")])
    assert {each.table.name for each in site.run().written} == {"ta_records", "ta_properties", "backtrack/totals"}
    site.run(retract=("log.2024-03-05",))
    assert site.rows(totals) == [(2, 2), (3, 3), (4, 100)]


def test_a_property_costs_the_sql_of_amendments_only_from_its_first(site):
    def amended():
        (sql,) = site.rows("SELECT sql FROM duckdb_views() WHERE schema_name = 'ta' AND view_name = 'v_user_0'")[0]
        return sorted(set(re.findall(r"\$later (\w+)", sql)))

    site.put("log.2024-03-01", [user_set(NOON, coins=1, level=2)])
    site.run()
    assert amended() == []
    site.put("log.2024-03-02", [user_record("user_add", NOON, coins=5)])
    site.run()
    assert (amended(), site.rows("SELECT coins, level FROM v_user_0")) == (["coins"], [(6, 2)])


def test_only_the_days_whose_events_can_change_are_written_again(site):
    def files():
        return {file.name: file.stat().st_ino for file in (site.folder / "lake/ta_keyed_events").glob("*.parquet")}

    def days_kept(before):
        return sorted(date.fromordinal(int(name[5:-8])).day for name, _ in before.items() & files().items())

    def first(day):
        return track("install", f"2024-03-0{day} 10:00:00", paid=day) | {"#first_check_id": "phone"}

    events = 'SELECT day("#event_time"), paid FROM v_event_0 ORDER BY ALL'
    orders = [update("order", f"2024-03-0{day} 10:00:00", key, paid=key) for day, key in ((2, 20), (2, 21), (3, 30))]
    site.put("log.2024-03-03", [first(1), *orders])
    site.run()
    before = files()
    site.put("log.2024-03-05", [update("order", "2024-03-05 10:00:00", 20, state="sent"), first(5)])
    site.run()
    assert (days_kept(before), site.rows(events)) == ([1, 3], [(1, 1), (2, 21), (3, 30), (5, 20)])
    (site.folder / "lake/ta_keyed_events" / min(before)).unlink()
    site.run()
    assert site.rows(events) == [(1, 1), (2, 21), (3, 30), (5, 20)]
    site.run(retract=("log.2024-03-03",))
    assert site.rows(events) == [(5, 5), (5, None)]
    site.run(retract=("log.2024-03-05",))
    assert (files(), site.rows(events)) == ({}, [])
