"""Small files are merged, and each raw file's rows can still be replaced, retracted and mended."""

import os
import shutil
import stat
import time
from datetime import UTC, date, datetime

import pyarrow.parquet as pq
import pytest

from fr_assets import Column, JsonLines, Pipeline, Source, Table
from fr_assets.catalog import catalog
from fr_assets.graph import merging, spans
from fr_assets.graph.inspection import inspect_lake
from fr_assets.resources import ledger_schema
from fr_assets.resources.sql import Sql
from fr_assets.resources.table import Days
from tests.events import banner, banner_file
from tests.fundraising.helpers import Loader
from tests.site import Site


def name_of(number):
    return banner_file(f"20251202-{number // 4:02}{number % 4 * 15:02}00")


def put(site, number, day="2025-12-02", version=1, more=()):
    """File number n has n + 1 impressions of the banner Bn."""
    return site.put(
        name_of(number), [*[banner(f"{day}T0{number % 9}:00:00Z", banner=f"B{number}")] * (number + version), *more]
    )


def files(site, table="banner_events"):
    return sorted((site.folder / "lake" / table).rglob("*.parquet"))


def in_folder(site):
    """As another program would count."""
    names = [name for file in files(site) for name in pq.ParquetFile(file).read()["banner"].to_pylist()]
    return [names.count(f"B{number}") for number in range(6)]


@pytest.fixture
def merged(tmp_path):
    site = Loader(tmp_path / "home")
    for number in range(6):
        put(site, number)
    site.run()
    return site


def test_a_closed_day_is_merged_and_its_files_can_still_be_replaced_and_retracted(merged):
    assert len(files(merged)) == 1
    assert not merged.run().written
    put(merged, 2, version=5)
    merged.run()
    merged.run(retract=(name_of(0), name_of(4)))
    assert in_folder(merged) == [0, 2, 7, 4, 0, 6]
    assert merged.cells() == [("B1", 20), ("B2", 70), ("B3", 40), ("B5", 60)]
    with merged.open() as (home, catalog):
        inspect_lake(home, catalog.lake_tables, Days())
    assert not merged.problems("files_match_ledger")
    merged.run(retract=tuple(map(name_of, (1, 2, 3, 5))))
    assert files(merged) == []


def test_an_open_day_is_merged_only_when_its_files_are_many(tmp_path):
    site, today = Loader(tmp_path), datetime.now(UTC).date()
    for number in range(63):
        put(site, number, today)
    site.run()
    assert len(files(site)) == 63
    put(site, 63, today)
    site.run()
    assert len(files(site)) == 1


def test_a_few_files_are_not_worth_copying_many_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(merging, "LITTLE_BYTES", 1000)
    site = Loader(tmp_path)
    for number in range(6):
        put(site, number)
    site.run()
    assert len(files(site)) == 6


def test_the_spans_of_a_derived_day_are_merged_once_it_is_quiet(tmp_path, monkeypatch):
    monkeypatch.setattr(spans, "ROWS_PER_SPAN", 1)
    site = Site(tmp_path)
    for number in range(6):
        put(site, number)
    site.run()
    assert len(files(site, "banner_activity")) == 6
    for file in files(site, "banner_activity"):
        os.utime(file, (time.time() - 90_000,) * 2)
    site.run()
    assert len(files(site, "banner_activity")) == 1
    put(site, 3, version=2)
    site.run()
    assert len(files(site, "banner_activity")) == 2
    assert site.rows("SELECT list(raw_requests ORDER BY banner)::VARCHAR FROM banner_activity") == [
        ("[1, 2, 3, 5, 5, 6]",)
    ]


def test_a_merged_file_that_is_lost_is_made_again(merged):
    files(merged)[0].unlink()
    assert len(merged.problems("files_match_ledger")) == 1
    merged.run()
    assert in_folder(merged) == [1, 2, 3, 4, 5, 6]


def test_a_merged_file_that_is_restored_after_a_part_was_made_again(merged, tmp_path):
    (file,) = files(merged)
    shutil.move(file, tmp_path / "backup")
    for number in (1, 4):
        (merged.inbox / name_of(number)).unlink()
    merged.run(may_fail=True)
    assert name_of(4) in str(merged.problems("files_match_ledger"))
    shutil.move(tmp_path / "backup", file)
    assert "has 21 rows, not the 7" in str(merged.problems("files_match_ledger"))
    merged.run()
    assert in_folder(merged) == [1, 2, 3, 4, 5, 6]


def test_a_lost_merged_file_is_mended_from_a_backup_of_before_the_merge(tmp_path):
    site = Loader(tmp_path / "home")
    paths = [put(site, number) for number in range(4)]
    site.run()
    folder = files(site)[0].parent
    shutil.copytree(folder, tmp_path / "backup")
    for path in paths:
        path.unlink()
    put(site, 4)
    site.run()
    (file,) = files(site)
    file.unlink()
    shutil.copytree(tmp_path / "backup", folder, dirs_exist_ok=True)
    site.run()
    assert in_folder(site) == [1, 2, 3, 4, 5, 0]
    assert not site.problems("files_match_ledger")


def test_a_merged_file_is_mended_from_a_backup_of_before_a_retraction(merged, tmp_path):
    (file,) = files(merged)
    shutil.copy2(file, tmp_path / "backup")
    for number in range(6):
        (merged.inbox / name_of(number)).unlink()
    merged.run(retract=(name_of(1),))
    file.write_bytes(b"lost")
    merged.run(may_fail=True)
    shutil.copy2(tmp_path / "backup", file)
    merged.run()
    assert in_folder(merged) == [1, 0, 3, 4, 5, 6]
    assert not merged.problems("files_match_ledger")


def test_a_column_may_have_any_name(tmp_path, monkeypatch):
    names = ("stop", "start", "number", "part")
    trips = Table("trips", "", (Column("day", "DATE", ""), *(Column(name, "VARCHAR", "") for name in names)))
    (rules := tmp_path / "trips.sql").write_text(
        f"SELECT origin, NULL AS invalid, NULL AS ignored, NULL AS event_id, day, {', '.join(names)} FROM lines"
    )
    source = Source("trip_logs", "", r"t-\d", "t-1", JsonLines(("day", *names)), (Sql(rules),), {trips: None})
    pipelines, load = [Pipeline("trips", date(2025, 1, 1), [source], [], [])], catalog.load_pipelines
    monkeypatch.setattr(catalog, "load_pipelines", lambda settings, folder, _: load(settings, folder, pipelines))
    site = Site(tmp_path / "home")
    for number in range(6):
        site.put(f"t-{number}", [{"day": "2025-12-02", **dict.fromkeys(names, "x")}])
    assert not site.run().notices
    assert len(files(site, "trips")) == 1


def test_damage_that_shows_only_when_a_merged_file_is_rewritten_does_not_spread(merged):
    (file,) = files(merged)
    before = file.stat()
    file.write_bytes(bytes(before.st_size))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    merged.run(retract=(name_of(0),), may_fail=True)
    assert "corrupt" in str(merged.problems("files_match_ledger"))
    merged.run()
    assert in_folder(merged) == [0, 2, 3, 4, 5, 6]


@pytest.fixture
def private(tmp_path):
    """One merged file of rejected lines, of which all but two are past retention."""
    site = Loader(tmp_path)
    for number in range(64):
        put(site, number, more=[f"secret {number}"])
    site.run()
    with site.open() as (home, _), home.ledger.transaction() as connection:
        old = ledger_schema.files.c.filename < name_of(62)
        connection.execute(ledger_schema.files.update().where(old).values(loaded_at=datetime(2020, 1, 1)))
    return site


def test_merged_private_rows_stay_private_and_are_purged_file_by_file(private):
    (file,) = files(private, "rejected_lines")
    assert private.run(load=False, purge=True).purged == {"rejected_lines": 62}
    assert pq.read_table(file)["line"].to_pylist() == ["secret 62", "secret 63"]
    assert stat.S_IMODE(file.stat().st_mode) == 0o600


def test_a_purge_fails_if_its_rows_stay_in_a_damaged_file(private):
    (file,) = files(private, "rejected_lines")
    file.write_bytes(file.read_bytes()[:-8])
    assert file.name in str(private.run(load=False, purge=True, may_fail=True).failures)
