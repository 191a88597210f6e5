"""On a busy day only the minutes that changed are made again, and the result is that of a clean run."""

import json
import random
from collections import Counter
from dataclasses import replace
from datetime import date, datetime, timedelta

import pytest

from fr_assets import Column, Derived, JsonLines, Pipeline, Source, Table, sql_check
from fr_assets.catalog import catalog
from fr_assets.graph import derived, spans
from fr_assets.health.verify import verify
from fr_assets.resources import ledger_schema
from fr_assets.resources.errors import DeclarationError
from fr_assets.resources.sql import Sql
from fr_assets.resources.table import Days
from tests.events import banner, banner_file, landing, landing_file
from tests.fundraising.helpers import beacon, beacon_file
from tests.platform.busy import as_if_busy
from tests.platform.snapshot import snapshot
from tests.site import Site

DAY, AT = Column("day", "DATE", ""), Column("moment", "TIMESTAMP", "")
TICKS = Table("ticks", "", (DAY, AT), time_column="moment")
COUNTS = Table("counts", "", (DAY, AT, Column("ticks", "BIGINT", "")), time_column="moment")
BY_HOUR = "SELECT day, date_trunc('hour', moment) AS moment, count(*) AS ticks FROM ticks GROUP BY ALL"
HOUR = timedelta(hours=1)


@pytest.fixture
def declare(tmp_path, monkeypatch):
    monkeypatch.setattr(spans, "ROWS_PER_SPAN", 2)
    usual = catalog.load_pipelines

    def sql(name, text):
        (tmp_path / f"{name}.sql").write_text(text)
        return Sql(tmp_path / f"{name}.sql")

    def declare(query=BY_HOUR, period=HOUR, ticks=TICKS):
        rules = sql(
            "ticks", "SELECT origin, NULL AS invalid, NULL AS ignored, NULL AS event_id, day, moment FROM lines"
        )
        source = Source("tick_logs", "", r"ticks-\d", "ticks-1", JsonLines(("day", "moment")), (rules,), {ticks: None})
        crowded = sql("few", "SELECT 'crowded' FROM ticks GROUP BY date_trunc('hour', moment) HAVING count(*) > 3")
        checks = [sql_check(ticks, crowded, "", [ticks], period=HOUR if ticks.time_column else None)]
        step = Derived(COUNTS, sql("counts", query), [ticks], period=period)
        pipeline = Pipeline("ticks", date(2025, 1, 1), [source], [step], checks)
        monkeypatch.setattr(catalog, "load_pipelines", lambda settings, folder, _: usual(settings, folder, [pipeline]))

    return declare


def put(site, number, *times, day="2025-12-02"):
    site.put(f"ticks-{number}", [{"day": day, "moment": at and (at if "-" in at else f"{day} {at}")} for at in times])


def counts(site):
    return dict(site.rows("SELECT coalesce(strftime(moment, '%d %H'), 'none'), ticks FROM counts"))


def files_of(site):
    return {file.name: file.stat().st_ino for file in site.folder.glob("lake/counts/*/*")}


def test_only_the_hours_that_changed_are_written_again(site, declare):
    declare()
    put(site, 1, "01:00", "01:30", "05:00", "05:59", "09:10", "09:20")
    site.run()
    before = files_of(site)
    assert len(before) == 3
    put(site, 2, "05:30")
    site.run()
    assert counts(site) == {"02 01": 2, "02 05": 3, "02 09": 2}
    assert {name for name, inode in files_of(site).items() if before.get(name) != inode} == {"data-300.parquet"}
    site.run(retract=("ticks-1",))
    assert counts(site) == {"02 05": 1}
    assert list(files_of(site)) == ["data.parquet"]


def test_a_time_that_is_missing_or_outside_its_day_is_counted(site, declare):
    declare()
    put(site, 1, None, "2025-12-01 23:00", "2025-12-03 00:10", "12:00", "12:01", "13:00")
    site.run()
    put(site, 2, None, "2025-12-03 00:20")
    site.run()
    assert counts(site) == {"none": 2, "01 23": 1, "03 00": 2, "02 12": 2, "02 13": 1}


def test_rows_that_were_loaded_before_the_table_had_a_time_column_count_in_every_span(site, declare):
    declare(ticks=Table("ticks", "", (DAY, AT)))
    put(site, 1, "01:00", "05:00", "09:00")
    site.run()
    declare()
    assert not site.run().written
    put(site, 2, "05:30", "23:00")
    site.run()
    assert counts(site) == {"02 01": 1, "02 05": 2, "02 09": 1, "02 23": 1}
    site.run(retract=("ticks-1",))
    assert counts(site) == {"02 05": 1, "02 23": 1}


def test_a_query_that_crosses_its_periods_is_refused(site, declare):
    declare("SELECT day, day::TIMESTAMP AS moment, count(*) AS ticks FROM ticks GROUP BY ALL")
    put(site, 1, "01:00", "01:30", "05:00", "05:59")
    (failure,) = site.run(may_fail=True).failures
    assert "Give it a longer period or none" in failure


@pytest.mark.parametrize("period", [timedelta(seconds=90), timedelta(minutes=7), timedelta(days=2), -HOUR])
def test_a_period_must_divide_a_day(declare, period):
    with pytest.raises(DeclarationError, match="whole number of minutes that divides a day"):
        declare(period=period)


def test_a_check_sees_the_whole_period_of_a_change_and_keeps_what_it_found(site, declare):
    declare()
    put(site, 1, "05:00", "05:01", "05:02")
    site.run()
    put(site, 2, "05:59")
    site.run()
    assert site.problems("few") == {"ticks 2025-12-02": "crowded."}
    put(site, 3, "20:00")
    site.run()
    assert site.problems("few") == {"ticks 2025-12-02": "crowded."}
    site.run(retract=("ticks-2",))
    assert not site.problems("few")


def test_a_step_looks_only_at_the_days_that_changed_since_its_checkpoint(site, declare, monkeypatch):
    declare()
    put(site, 1, "01:00", day="2025-12-01")
    site.run()
    looked, usual = set(), derived.wanted_fingerprints

    def watched(its_ledger, table, inputs, rules, within):
        looked.add((table.name, within))
        return usual(its_ledger, table, inputs, rules, within)

    monkeypatch.setattr(derived, "wanted_fingerprints", watched)
    put(site, 2, "02:00")
    # The later run must still find what this one leaves.
    site.run(selection=frozenset({"ticks"}))
    site.run()
    assert looked == {("counts", Days(date(2025, 12, 2), date(2025, 12, 2)))}
    assert counts(site) == {"01 01": 1, "02 02": 1}
    declare(BY_HOUR.replace("count(*)", "10 * count(*)"))
    site.run()
    assert counts(site) == {"01 01": 10, "02 02": 10}


def test_verify_finds_a_query_that_crosses_periods_and_taking_the_period_back_mends_it(site, declare):
    running_total = f"SELECT day, moment, sum(ticks) OVER (ORDER BY moment) AS ticks FROM ({BY_HOUR})"
    declare()
    put(site, 1, "01:00", "01:30", "05:00", "05:59")
    site.run()
    assert len(files_of(site)) == 2
    assert verified(site) == {}
    declare(running_total)
    site.run()
    put(site, 2, "05:30")
    site.run()
    assert "remove its period" in verified(site)["counts 2025-12-02"]
    declare(running_total, period=None)
    site.run()
    assert counts(site) == {"02 01": 2, "02 05": 5}
    assert site.problems() == {}


def verified(site):
    with site.open() as (home, graph):
        assert verify(home, graph, [COUNTS], Days(), lambda _: None) == []
    return site.problems()


@pytest.mark.parametrize("period", ["1h", timedelta()])
def test_a_period_that_is_no_length_of_time_is_refused(declare, period):
    with pytest.raises(DeclarationError, match="the period of counts must be a"):
        declare(period=period)


def test_taking_line_by_line_back_changes_the_rules(tmp_path):
    (tmp_path / "rules.sql").write_text("FROM lines")
    source = Source("logs", "", "a", "a", JsonLines(("day",)), (Sql(tmp_path / "rules.sql"),), {TICKS: None})
    assert replace(source, line_by_line=True).rules != source.rules


def _lines(rng, name):
    def time():
        return datetime(2025, 12, 2, rng.choice([0, 10, 23]), rng.choice([0, 1, 59]), rng.randrange(2)).isoformat()

    def line():
        if name.startswith("beacon"):
            return beacon(f"campaign={rng.choice('Cc')}1", dt=time())
        capsule = {"uuid": str(rng.randrange(12))}
        if name.startswith("landing"):
            fields = {
                "utm_source": rng.choice(["b1", "B1"]),
                "contact_id": rng.choice("12"),
                "link_id": rng.choice("ab"),
            }
            return json.dumps(landing(time(), capsule, **fields))
        return json.dumps(
            banner(
                time(),
                capsule,
                banner=rng.choice(["B1", "b1"]),
                country=rng.choice(["US", "FR"]),
                statusCode=rng.choice("662"),
            )
        )

    return [line() if rng.random() < 0.9 else rng.choice(["", "junk"]) for _ in range(rng.randrange(2, 6))]


@pytest.mark.parametrize(("seed", "server"), [pytest.param(1, None, marks=pytest.mark.thorough), (2, "mariadb")])
def test_files_that_come_grow_change_and_go_end_as_one_clean_run(request, tmp_path, monkeypatch, seed, server):
    def new_site(name):
        return Site(tmp_path / name, mysql_url=server and request.getfixturevalue(server).new_database())

    as_if_busy(monkeypatch)
    rng, site, current = random.Random(seed), new_site("busy"), {}
    stamps = ("20251202-001500", "20251202-003000")
    names = [*map(banner_file, stamps), *map(landing_file, stamps), beacon_file().removesuffix(".gz")]
    for _ in range(7):
        for name in rng.sample(names, 3):
            current[name] = (current.get(name, []) if rng.random() < 0.8 else []) + _lines(rng, name)
            site.put(name, current[name])
        site.run()
        if rng.random() < 0.25:
            del current[name]
            (site.inbox / name).unlink()
            site.run(retract=(name,))
    with site.open() as (home, graph):
        assert home.ledger.select(
            ledger_schema.partitions.select().where(ledger_schema.partitions.c.spans.is_not(None))
        )
        for table in (table for table in graph.tables.values() if table.store == "pgehres"):
            recorded = {each.partition: each.rows for each in home.health.states(table)}
            assert recorded == graph.writers[table.key].count_rows(home, table, recorded), table.key

    monkeypatch.undo()
    clean = new_site("clean")
    for name, lines in current.items():
        clean.put(name, lines)
    clean.run()
    assert snapshot(site) == snapshot(clean)
    assert site.problems() == clean.problems()
    assert Counter(map(_version, _loaded(site))) == Counter(map(_version, _loaded(clean)))


def _loaded(site):
    with site.open() as (home, _):
        return [each for each in home.ledger.files().values() if each.state == "loaded"]


def _version(record):
    return record.filename, record.content, record.version, record.lines
