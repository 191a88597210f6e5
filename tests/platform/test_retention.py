"""Private rows go after their time and stay gone, while what was counted from them stays."""

import shutil
import stat
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from unittest.mock import Mock

import pytest

from fr_assets.catalog import catalog
from fr_assets.graph import merging
from fr_assets.graph.derived import Derived
from fr_assets.ingest import retention
from fr_assets.ingest.json_lines import JsonLines
from fr_assets.ingest.source import FILENAME, Exemption, Source
from fr_assets.pipeline import Pipeline
from fr_assets.resources import ledger_schema
from fr_assets.resources.engine import DuckDbEngine
from fr_assets.resources.errors import StoreError
from fr_assets.resources.sql import Sql
from fr_assets.resources.table import Column, Days, Table
from tests.events import banner, banner_file
from tests.platform.busy import as_if_busy

DAY, WHO = Column("day", "DATE", ""), Column("who", "VARCHAR", "")
VISITS = Table("visits", "", (DAY, WHO, FILENAME), private=True)
VISITORS = Table("visitors", "", (DAY, WHO), private=True)
TOTALS = Table("totals", "", (DAY, Column("visitors", "BIGINT", "")))


@pytest.fixture(autouse=True)
def visits_pipeline(tmp_path, monkeypatch):
    def sql(name, text):
        (tmp_path / f"{name}.sql").write_text(text)
        return Sql(tmp_path / f"{name}.sql")

    rules = sql("visits", "SELECT origin, NULL AS invalid, NULL AS ignored, NULL AS event_id, day, who FROM lines")
    source = Source("visit_logs", "", r"visits-\d", "visits-1", JsonLines(("day", "who")), (rules,), {VISITS: None})
    source = replace(source, exemption=Exemption("who", ("Kept",)), line_by_line=True)
    steps = [
        Derived(VISITORS, sql("visitors", "SELECT DISTINCT day, who FROM visits"), [VISITS]),
        Derived(TOTALS, sql("totals", "SELECT day, count(*) AS visitors FROM visitors GROUP BY day"), [VISITORS]),
    ]
    visits = Pipeline("visits", date(2025, 1, 1), [source], steps)
    usual = catalog.load_pipelines
    monkeypatch.setattr(catalog, "load_pipelines", lambda settings, folder, _: usual(settings, folder, [visits]))


def put_visits(site, name, day, *people):
    return site.put(name, [{"day": day, "who": who} for who in people])


def age(site, days):
    with site.open() as (home, _), home.ledger.transaction() as connection:
        connection.execute(ledger_schema.files.update().values(loaded_at=datetime.now(UTC) - timedelta(days=days)))


def purge(site):
    return site.run(load=False, purge=True)


def totals(site):
    return [count for (count,) in site.rows("SELECT visitors FROM totals ORDER BY day")]


def test_rejected_lines_go_after_ninety_days_and_no_backfill_brings_them_back(site):
    site.put(banner_file(), [banner(), "bad line from 192.0.2.1"])
    site.run()
    assert stat.S_IMODE((site.folder / "lake/rejected_lines").stat().st_mode) == 0o700
    age(site, 89)
    assert not purge(site).purged
    age(site, 90)
    assert purge(site).purged == {"rejected_lines": 1}
    assert site.run(redo=Days()).loaded
    assert not list((site.folder / "lake/rejected_lines").rglob("*.parquet"))
    assert site.rows("SELECT consumed_events, invalid_events FROM files", "pgehres") == [(1, 1)]


def test_an_aggregate_is_frozen_and_a_correction_that_cannot_reach_it_says_so(site):
    put_visits(site, "visits-1", "2025-06-01", "a", "b", "kept")
    site.run()
    age(site, 91)
    put_visits(site, "visits-2", "2025-06-02", "c")
    site.run()
    report = purge(site)
    assert (report.purged, report.notices) == ({"visits": 2}, [])
    assert "totals is frozen for 2025-06-01" in site.run(redo=Days()).notices[0]
    assert site.rows("SELECT who FROM visitors ORDER BY 1") == [("c",), ("kept",)]
    assert totals(site) == [3, 1]

    put_visits(site, "visits-3", "2025-06-01", "d")
    put_visits(site, "visits-2", "2025-06-02", "c", "e")
    assert "totals is frozen for 2025-06-01" in site.run().notices[0]
    assert totals(site) == [3, 2]
    assert site.status()["stale"] == {}


def test_a_correction_that_replaces_all_the_purged_rows_reaches_the_aggregate(site):
    put_visits(site, "visits-1", "2025-06-01", "a", "b")
    put_visits(site, "visits-2", "2025-06-02", "a")
    site.run()
    age(site, 91)
    purge(site)
    assert (site.rows("FROM visitors"), totals(site)) == ([], [2, 1])
    put_visits(site, "visits-1", "2025-06-01", "a", "b", "c")
    site.run()
    site.run(retract=("visits-2",))
    assert totals(site) == [3]


def test_what_is_still_to_be_counted_is_counted_before_its_rows_go(site):
    put_visits(site, "visits-1", "2025-06-01", "a", "b")
    site.run(selection=frozenset({"visits"}))
    age(site, 91)
    purge(site)
    assert (site.rows("FROM visits"), totals(site)) == ([], [2])


def test_rows_stay_while_what_is_made_from_them_fails(site):
    put_visits(site, "visits-1", "2025-06-01", "a", "b")
    site.run(selection=frozenset({"visits"}))
    age(site, 91)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(DuckDbEngine, "write", Mock(side_effect=StoreError("Out of reach.")))
        assert "Not purged" in site.run(load=False, purge=True, may_fail=True).failures[-1]
    purge(site)
    assert (site.rows("FROM visits"), totals(site)) == ([], [2])


def test_a_retracted_file_that_stays_in_frozen_counts_is_named_until_they_thaw(site):
    put_visits(site, "visits-1", "2025-12-01", "Ann")
    put_visits(site, "visits-2", "2025-12-01", "Bo")
    site.run()
    age(site, 91)
    purge(site)
    assert site.problems() == {}
    (notice,) = site.run(retract=("visits-1",)).notices
    assert notice.startswith("visits-1 is taken out, but its numbers stay")
    assert (totals(site), list(site.problems().values())) == ([2], [notice])
    site.run(retract=("visits-2",))
    assert (totals(site), site.problems()) == ([], {})


def test_a_purged_file_under_another_name_brings_no_row_back(site):
    put_visits(site, "visits-2", "2025-12-01", "Ann")
    site.run()
    age(site, 91)
    purge(site)
    put_visits(site, "visits-1", "2025-12-01", "Ann")
    site.run()
    assert (site.rows("FROM visits"), totals(site)) == ([], [1])


def test_a_purge_that_is_cut_short_leaves_no_warning(site, monkeypatch):
    put_visits(site, "visits-1", "2025-12-01", "Ann")
    site.run()
    age(site, 91)
    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(Derived, "_freeze", Mock(side_effect=KeyboardInterrupt))
        purge(site)
    site.run()
    assert (totals(site), site.problems()) == ([1], {})


def test_purged_rows_that_an_older_lake_brings_back_are_deleted(site, tmp_path):
    put_visits(site, "visits-1", "2025-12-01", "Ann")
    site.run()
    shutil.copytree(site.folder / "lake", tmp_path / "older")
    age(site, 91)
    purge(site)
    shutil.copytree(tmp_path / "older", site.folder / "lake", dirs_exist_ok=True)
    site.run()
    assert list(site.folder.rglob("visit*/*/*.parquet")) == []


def test_exempt_rows_are_kept_from_a_merged_file_and_from_each_part_of_a_file_that_grew(site, monkeypatch):
    as_if_busy(monkeypatch)
    monkeypatch.setattr(retention, "PIECES_PER_COMMIT", 1)
    put_visits(site, "visits-1", "2025-12-01", "a", "kept")
    put_visits(site, "visits-2", "2025-12-01", "b", "KEPT", "c")
    site.run()
    put_visits(site, "visits-2", "2025-12-01", "b", "KEPT", "c", "Kept", "d")
    monkeypatch.setattr(merging, "FEWEST_WHEN_CLOSED", 9)
    site.run()
    assert len(list(site.folder.glob("lake/visits/*/*"))) == 2
    age(site, 90)
    assert purge(site).purged == {"visits": 4}
    expected = [("visits-1", "kept"), ("visits-2", "KEPT"), ("visits-2", "Kept")]
    assert site.rows("SELECT filename, who FROM visits ORDER BY ALL") == expected
