"""Every derived table of the catalog is the same from Spark as from DuckDB, on the demo's sample data."""

import shutil
from collections import Counter
from pathlib import Path

import pytest

from fr_assets.catalog.catalog import Catalog
from fr_assets.graph import spans
from fr_assets.graph.derived import Derived
from fr_assets.pipelines.backtrack.base_data import RegisterProperties
from fr_assets.pipelines.backtrack.keyed_events import SettleEvents
from fr_assets.pipelines.fundraising.activity.tables import BANNER_ACTIVITY
from fr_assets.resources import duck
from fr_assets.resources.table import Days
from fr_assets.settings import Settings
from tests.editors.files import edit, suppression, titled, visibility
from tests.events import banner, banner_file
from tests.site import Site
from tests.spark.sites import SparkSite

pytestmark = pytest.mark.xdist_group("spark")

STEPS = Catalog(Settings(), Path("no home")).steps
# Backtrack runs on DuckDB whatever the engine.
ON_DUCKDB = (RegisterProperties, SettleEvents)
TABLES = [step.table for step in STEPS if isinstance(step, Derived) and not isinstance(step, ON_DUCKDB)]
WITH_NAMES = {"names": True}


def copied(site, folder):
    ignored = shutil.ignore_patterns("tmp", "dagster", "pgehres.*", "serving.*")
    return shutil.copytree(site.folder, folder, ignore=ignored)


@pytest.fixture(scope="module")
def by_duckdb(spark, demo, tmp_path_factory):
    """The demo's home with names, a hidden editor and a suppressed page, none of which its samples have."""
    site = Site(copied(demo, tmp_path_factory.mktemp("duckdb") / "home"), editors=WITH_NAMES)
    hidden, suppressed = (titled(edit("2025-12-01", 7, page, user_text="Ann"), "A_page") for page in (10**6, 10**7))
    later = "2025-12-02T10:00:00"
    site.put(
        "page_change-1.jsonl", [hidden, suppressed, visibility(hidden, later, False), suppression(suppressed, later)]
    )
    site.run()
    return site


@pytest.fixture(scope="module")
def by_spark(by_duckdb, spark, tmp_path_factory):
    """A copy of that home, at a path that Hadoop could take for a pattern, a URI or a partition."""
    folder = tmp_path_factory.mktemp("spark") / "day=1 [a] {b,c} *? 100%20 é"
    site = SparkSite(copied(by_duckdb, folder), spark, editors=WITH_NAMES)
    keys = frozenset(table.key for table in TABLES)
    site.run(load=False, redo=Days(), selection=keys)
    return site


def stored(site, table):
    """When a table's files were written, and their columns, rows and digests."""
    with site.open() as (home, _):
        files = home.lake.files(table)
        assert files, f"The demo's samples leave {table.name} empty, so nothing is compared."
        rows = home.duckdb.sql(duck.scan(table, files))
        digests = {day: each.digests for day, each in home.ledger.partitions(table).items()}
        written = [file.stat().st_mtime_ns for file in files]
        return written, dict(zip(rows.columns, map(str, rows.types), strict=True)), Counter(rows.fetchall()), digests


@pytest.mark.parametrize("table", TABLES, ids=lambda table: table.name)
def test_table_has_equal_types_rows_and_digests(table, by_duckdb, by_spark):
    (first_written, *expected), (written, *found) = stored(by_duckdb, table), stored(by_spark, table)
    assert min(written) > max(first_written), "Spark did not write the table again."
    for of_spark, of_duckdb in zip(found, expected, strict=True):
        assert of_spark == of_duckdb


def test_the_lake_holds_no_file_of_sparks_own(by_duckdb, by_spark):
    def names(site):
        lake = site.folder / "lake"
        return {file.relative_to(lake) for file in lake.rglob("*") if file.suffix != ".lock"}

    assert names(by_spark) == names(by_duckdb)


def test_switching_back_finds_nothing_to_derive(by_spark):
    written = Site(by_spark.folder, editors=WITH_NAMES).run(load=False).written
    assert not [each for each in written if each.table in TABLES]


@pytest.mark.thorough
def test_a_busy_day_in_spans_is_the_same(spark, tmp_path, monkeypatch):
    by_duckdb, by_spark = Site(tmp_path / "duckdb"), SparkSite(tmp_path / "spark", spark)
    events = [banner(f"2025-12-02T{time}:00Z") for time in ("00:00", "00:01", "10:59", "11:00", "23:59")]
    keys = frozenset({"banner_events", BANNER_ACTIVITY.key})
    by_duckdb.put(banner_file(), [*events, events[2]])
    by_duckdb.run(selection=keys)
    monkeypatch.setattr(spans, "ROWS_PER_SPAN", 2)
    for lines in (events, [*events, events[2]]):
        by_spark.put(banner_file(), lines)
        by_spark.run(selection=keys)
    (written, *found), (_, *expected) = stored(by_spark, BANNER_ACTIVITY), stored(by_duckdb, BANNER_ACTIVITY)
    assert len(written) > 2
    assert found == expected
