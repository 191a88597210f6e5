"""Damage to the lake or a store is noticed, and mended as far as the raw files and the lake allow."""

import os
import shutil
from datetime import date
from pathlib import Path
from unittest.mock import Mock

import pyarrow as pa
import pyarrow.parquet
import pytest

from fr_assets import connect
from fr_assets.graph.checking import compare_store
from fr_assets.health.verify import verify
from fr_assets.pipelines.editors.serving import EDITS_PER_EDITOR
from fr_assets.pipelines.fundraising.pgehres import writer
from fr_assets.resources import folders
from fr_assets.resources.errors import StoreError
from fr_assets.resources.table import Days
from tests.editors.files import edit
from tests.events import banner, banner_file, landing, landing_file
from tests.fundraising.helpers import Loader
from tests.platform.forked import KILLED, command
from tests.platform.snapshot import snapshot

FIRST, SECOND, THIRD = (banner_file(f"20251202-00{minute}00", 100) for minute in (15, 30, 45))
BY_DAY = "SELECT DATE(timestamp), SUM(count) FROM bannerimpressions GROUP BY 1 ORDER BY 1"
DAYS = Days(date(2025, 11, 1), date(2025, 12, 31))


def load(site):
    site.put(FIRST, [banner("2025-12-01T10:00:00Z")] * 2)
    site.put(SECOND, [banner("2025-12-02T10:00:00Z")] * 3)
    site.put(landing_file(), [landing(utm_source="mail", contact_id="7", link_id="a"), landing()])
    site.run()
    return site


def piece(site, table="banner_events", day="2025-12-01"):
    (found,) = (site.folder / f"lake/{table}/day={day}").iterdir()
    return found


def by_day(site):
    return {str(day): count for day, count in site.rows(BY_DAY, "pgehres")}


def verified(site, days=DAYS):
    with site.open() as (home, catalog):
        assert verify(home, catalog, catalog.tables.values(), days, lambda _: None) == []
    return site.problems()


def cut(file):
    os.truncate(file, 100)


def swap_a_value(file):
    rows = pyarrow.parquet.ParquetFile(file).read()
    position = rows.column_names.index("banner")
    pyarrow.parquet.write_table(rows.set_column(position, "banner", pa.array(["B9"] * rows.num_rows)), file)


@pytest.mark.parametrize(
    ("table", "damage"), [("banner_events", Path.unlink), ("banner_events", swap_a_value), ("banner_activity", cut)]
)
def test_a_run_makes_a_damaged_file_again(site, table, damage):
    before = snapshot(load(site))
    damage(piece(site, table))
    assert [subject.split("/")[:2] for subject in site.problems("files_match_ledger")] == [[table, "day=2025-12-01"]]
    with pytest.raises(StoreError, match="`fr-assets run` mends it"):
        site.rows(f"SELECT count(*) FROM {table}")
    assert site.rows("SELECT count(*) FROM landing_events") == [(2,)]
    with pytest.warns(UserWarning, match=table):
        connect(site.folder).close()
    assert "Replaced missing or damaged files" in site.run().notices[0]
    assert (snapshot(site), site.problems()) == (before, {})


def test_a_copied_lake_is_not_taken_for_damaged(demo, site):
    shutil.copytree(demo.folder, site.folder, copy_function=shutil.copy, dirs_exist_ok=True)
    assert site.problems("files_match_ledger") == {}


def test_a_digest_does_not_change_with_the_version_of_duckdb(site):
    """Ledgers hold these hashes. If this fails, raise the ledger's format and compute them again."""
    with site.open() as (home, _):
        row = "'B1', 7, 0.5::DOUBLE, TIMESTAMP '2025-12-02', NULL::BOOLEAN, 1.5::DECIMAL(18, 2)"
        assert home.duckdb.execute(f"SELECT hash(hash({row}))").fetchall() == [(14369405545397914859,)]


@pytest.mark.thorough
def test_damage_that_cannot_be_mended_holds_up_only_its_day(site):
    raw = load(site).inbox / FIRST
    saved = raw.read_bytes()
    raw.unlink()
    cut(piece(site))
    site.put(SECOND, [banner("2025-12-02T10:00:00Z")] * 4)
    site.put(THIRD, [banner("2025-12-01T11:00:00Z")])
    status, output = command(site, "run")
    assert (status, by_day(site)) == (1, {"2025-12-01": 2, "2025-12-02": 4})
    assert f"restore either file from a backup, or give up its rows with `fr-assets retract {FIRST}`" in output
    assert command(site, "verify", "--repair")[0] == 1
    assert command(site, "verify", "--from", "2025-12-02")[0] == 0
    Loader(site.folder).execute("DELETE FROM bannerimpressions WHERE timestamp >= '2025-12-02'")
    site.run(may_fail=True)
    assert by_day(site) == {"2025-12-01": 2, "2025-12-02": 4}
    raw.write_bytes(saved)
    site.run()
    assert (by_day(site), site.problems()) == ({"2025-12-01": 3, "2025-12-02": 4}, {})


@pytest.mark.thorough
def test_only_verify_finds_damage_that_keeps_the_size_and_time(site):
    file = piece(load(site))
    status = file.stat()
    file.write_bytes(file.read_bytes().replace(b"enwiki", b"dewiki"))
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert site.problems() == {}
    assert command(site, "verify", "--to", "2025-12-01")[0] == 1
    assert command(site, "verify", "--repair")[0] == 0
    assert site.rows("SELECT DISTINCT project FROM banner_events") == [("enwiki",)]


@pytest.mark.thorough
def test_an_older_lake_beside_a_newer_ledger(site, tmp_path):
    shutil.copytree(load(site).folder / "lake", tmp_path / "older")
    site.put(FIRST, [banner("2025-12-01T10:00:00Z", banner="B2")] * 2)
    site.run()
    site.run(retract=(SECOND,))
    expected = snapshot(site)
    shutil.rmtree(site.folder / "lake")
    shutil.copytree(tmp_path / "older", site.folder / "lake")
    assert site.problems("files_match_ledger")
    site.run()
    assert (snapshot(site), site.problems()) == (expected, {})


@pytest.mark.thorough
def test_a_foreign_file_is_set_aside_only_by_a_repair(site):
    foreign = Path(shutil.copy(piece(load(site)), piece(site).with_name("mine.parquet")))
    assert command(site, "run")[0] == 1
    assert foreign.exists()
    assert command(site, "verify", "--repair")[0] == 0
    assert [each.name for each in (site.folder / "set-aside").rglob("*.parquet")] == ["mine.parquet"]


def test_nothing_reads_a_lake_without_its_ledger(site):
    (load(site).folder / "ledger.sqlite").unlink()
    for arguments in (["sql", "SELECT count(*) FROM banner_events"], ["run"], ["status", "--check"], ["verify"]):
        status, output = command(site, *arguments)
        assert (status, "ledger.sqlite is gone" in output) == (1, True)


@pytest.mark.thorough
def test_a_staged_file_that_a_power_cut_lost_is_made_again(site):
    load(site).put(FIRST, [banner("2025-12-01T10:00:00Z", banner="B2")] * 2)
    assert command(site, "run", killed_at="os.rename .parquet")[0] == KILLED
    shutil.rmtree(site.folder / "lake/.staging")
    assert "other rows than the ledger" in str(site.problems("files_match_ledger"))
    site.run()
    assert site.rows("SELECT DISTINCT banner FROM banner_events WHERE day = '2025-12-01'") == [("B2",)]


def test_a_commit_flushes_the_folders_of_its_files(site, monkeypatch):
    flushed, fsync = set(), os.fsync
    monkeypatch.setattr(folders.os, "fsync", lambda fd: flushed.add(os.fstat(fd).st_ino) or fsync(fd))
    file = piece(load(site))
    assert {each.stat().st_ino for each in (file, *file.parents[:3])} <= flushed


@pytest.fixture(params=[None, "mysql_url"])
def loader(tmp_path, request):
    """The test of seeded faults has MariaDB."""
    return load(Loader(tmp_path / "home", mysql_url=request.param and request.getfixturevalue(request.param)))


@pytest.mark.thorough
def test_a_run_fills_an_emptied_table_again(loader):
    before = snapshot(loader)
    for table in ("bannerimpressions", "files_and_bannerimpressions", "donatewiki_unique", "country", "files"):
        loader.execute(f"DELETE FROM {table}")
        assert "pgehres" in loader.problems("not_behind")
        loader.run()
        assert snapshot(loader) == before, table


@pytest.mark.parametrize("also", [[], ["bannerimpressions"], ["files_and_bannerimpressions"]])
@pytest.mark.thorough
def test_a_run_replaces_the_rows_of_files_that_no_list_names(loader, also):
    before = snapshot(loader)
    for table in ("files", "fr_assets_files", *also):
        loader.execute(f"DELETE FROM {table}")
    loader.run()
    assert (snapshot(loader), loader.problems("no_orphans")) == (before, {})


def test_another_homes_run_keeps_the_rows_of_unlisted_files(tmp_path, mariadb_url):
    load(Loader(tmp_path / "home", mysql_url=mariadb_url)).execute("DELETE FROM files", "DELETE FROM fr_assets_files")
    other = Loader(tmp_path / "other", mysql_url=mariadb_url)
    other.put(THIRD, [banner("2025-12-03T10:00:00Z")])
    other.run(may_fail=True)
    assert by_day(other) == {"2025-12-01": 2, "2025-12-02": 3, "2025-12-03": 1}
    assert other.problems("no_orphans")


def test_a_repair_removes_the_rows_of_one_unlisted_file(loader):
    before = snapshot(loader)
    for table in ("files", "fr_assets_files"):
        loader.execute(f"DELETE FROM {table} WHERE filename <> '{FIRST}'")
    loader.execute("DELETE FROM bannerimpressions WHERE timestamp >= '2025-12-02'")
    loader.run(may_fail=True)
    assert loader.problems("no_orphans")
    loader.run(repair=DAYS)
    assert (snapshot(loader), loader.problems("no_orphans")) == (before, {})


def test_verify_finds_edited_rows_and_a_repair_mends_them(loader):
    before = snapshot(loader)
    first_day = "WHERE timestamp < '2025-12-02'"
    stray_cell = "99, '2025-12-09 00:00:00', 'B', 'C', 1, 1, 1, 5"
    edits = {
        f"UPDATE bannerimpressions SET count = 9 {first_day}": "bannerimpressions 2025-12-01",
        f"UPDATE bannerimpressions SET banner = 'b1' {first_day}": "bannerimpressions 2025-12-01",
        "UPDATE files_and_bannerimpressions SET count = 1 WHERE count = 3": "bannerimpressions 2025-12-02",
        f"INSERT INTO bannerimpressions VALUES ({stray_cell})": "bannerimpressions 2025-12-09",
        "DELETE FROM landingpageimpression_raw WHERE utm_source = 'mail'": "landingpageimpression_raw 2025-12-02",
        "UPDATE donatewiki_unique SET link_id = 'b'": "donatewiki_unique 2025-12-02",
        "UPDATE donatewiki_unique SET file_id = 99": "donatewiki_unique 2025-12-02",
        "UPDATE files SET invalid_events = 1": "files",
    }
    for statement, subject in edits.items():
        loader.execute(statement)
        with loader.open() as (home, catalog):
            compare_store(home, catalog.writers["pgehres/files"], DAYS)
        assert list(loader.problems("matches_lake")) == [f"pgehres/{subject}"]
        loader.run(repair=DAYS)
        assert snapshot(loader) == before, statement


@pytest.mark.parametrize("remedy", ["repair", "redo"])
@pytest.mark.thorough
def test_rows_from_after_an_older_homes_backup_are_named_and_removed(
    tmp_path, site, mariadb_url, cassandra_url, remedy
):
    site.settings |= {"mysql_url": mariadb_url, "cassandra_url": cassandra_url}
    site.put("page_change-1.jsonl", [edit("2025-12-01")])
    before = snapshot(load(site))
    shutil.copytree(site.folder, tmp_path / "backup")
    site.put(THIRD, [banner("2025-12-02T10:00:00Z"), banner("2025-12-03T10:00:00Z")])
    site.put("page_change-2.jsonl", [edit("2025-11-03")])
    site.run()
    shutil.rmtree(site.folder)
    shutil.copytree(tmp_path / "backup", site.folder)
    site.run()
    found = site.problems("one_home_writes")
    assert THIRD in found["pgehres/files"]
    assert "2025-11" in found["cassandra/edits_per_editor"]
    assert THIRD in str(site.run(**{remedy: DAYS}).notices)
    assert (snapshot(site), verified(site)) == (before, {})


@pytest.mark.parametrize("remedy", ["repair", "redo"])
@pytest.mark.thorough
def test_a_revived_row_is_found_and_removed(site, serving_url, remedy):
    site.settings["cassandra_url"] = serving_url
    site.put("page_change-1.jsonl", [edit("2025-12-01")])
    site.run()
    before = snapshot(site)
    revived = {"user_central_id": [5], "day": [date(2025, 12, 1)], "page_type": ["content"], "edit_count": [1]}
    with site.open() as (home, _):
        home.serving.upsert(EDITS_PER_EDITOR, [pa.record_batch(revived)])
    assert "has 1 that the lake has not" in verified(site)["cassandra/edits_per_editor 2025-12"]
    site.run(**{remedy: DAYS})
    assert (snapshot(site), site.problems()) == (before, {})


def test_an_emptied_table_is_not_forgotten_when_filling_it_fails(tmp_path, monkeypatch):
    site = load(Loader(tmp_path))
    site.execute("DELETE FROM donatewiki_unique")
    with monkeypatch.context() as patched:
        patched.setattr(writer, "write_landings", Mock(side_effect=StoreError("lost")))
        site.run(may_fail=True)
    site.run()
    assert site.clicks() == [("7", "a")]


def test_a_difference_stands_while_its_day_cannot_be_compared(tmp_path):
    site = load(Loader(tmp_path))
    site.execute("UPDATE bannerimpressions SET banner = 'B9' WHERE timestamp < '2025-12-02'")
    verified(site)
    site.put(THIRD, [banner("2025-12-01T11:00:00Z")])
    site.run(may_fail=True, selection=frozenset({"banner_events", "rejected_lines"}))
    verified(site)
    site.run(may_fail=True)
    assert list(site.problems("matches_lake")) == ["pgehres/bannerimpressions 2025-12-01"]


def test_a_partition_that_an_older_ledger_does_not_know_is_left_in_place(site, tmp_path):
    shutil.copy(load(site).folder / "ledger.sqlite", tmp_path)
    later = site.put(THIRD, [banner("2025-12-05T11:00:00Z")])
    site.run()
    later.unlink()
    shutil.copy(tmp_path / "ledger.sqlite", site.folder)
    site.run(may_fail=True)
    assert "banner_activity/day=2025-12-05/data.parquet" in site.problems("files_match_ledger")


@pytest.mark.parametrize("remedy", ["load", "repair"])
@pytest.mark.thorough
def test_a_file_that_an_older_home_sets_back_is_a_warning(tmp_path, mariadb_url, remedy):
    site = load(Loader(tmp_path / "home", mysql_url=mariadb_url))
    shutil.copytree(site.folder, tmp_path / "backup")
    corrected = [banner("2025-12-01T10:00:00Z")] * 20
    site.put(FIRST, corrected)
    site.run()
    shutil.rmtree(site.folder)
    shutil.copytree(tmp_path / "backup", site.folder)
    site.run(), site.run()
    assert (by_day(site)["2025-12-01"], list(site.problems("one_home_writes"))) == (2, [FIRST])
    if remedy == "load":
        site.put(FIRST, corrected)
    assert command(site, *{"load": ["run"], "repair": ["verify", "--repair"]}[remedy])[0] == 0
    assert site.problems() == {}
