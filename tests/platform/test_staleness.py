"""What is redone, and when: after a change of rules, in a backfill, and for a store that is new."""

import shutil
from datetime import date

import pytest

from fr_assets.resources.errors import StoreError
from fr_assets.resources.table import Days
from tests.events import banner, banner_file
from tests.platform.logs import put_all
from tests.platform.snapshot import snapshot
from tests.site import problems

JUNE_3 = Days(date(2025, 6, 3), date(2025, 6, 3))


def test_a_changed_rule_reads_the_files_again_by_itself(site):
    site.put(banner_file(), [banner(), banner(banner="B-2")])
    site.run()
    site.settings["fundraising"] = {"banner_pattern": r"[\w-]+"}
    site.run()
    assert site.rows("SELECT banner FROM bannerimpressions ORDER BY 1", "pgehres") == [("B-2",), ("B1",)]
    assert site.rows("FROM rejected_lines") == []


def test_a_backfill_repairs_a_day_from_the_files_that_hold_it_whatever_their_stamp(site):
    late = site.put(banner_file(), [banner("2025-06-03T10:00:00Z")])
    site.put(banner_file("20251202-003000"), [banner()])
    site.run()
    before = snapshot(site)
    shutil.rmtree(site.folder / "lake/banner_events/day=2025-06-03")
    assert [each.filename for each in site.run(redo=JUNE_3).loaded] == [late.name]
    assert snapshot(site) == before


def test_a_backfill_keeps_what_is_stored_of_a_file_that_is_gone_and_says_so(site):
    path = site.put(banner_file(), [banner("2025-06-03T10:00:00Z")])
    site.run()
    before = snapshot(site)
    path.unlink()
    site.settings["fundraising"] = {"banner_pattern": r"\w+"}
    assert path.name in site.run(redo=JUNE_3).notices[0]
    assert snapshot(site) == before
    assert not site.run().notices
    assert site.status()["stale"] == {}


def test_new_stores_are_filled_from_the_lake(site):
    put_all(site, 0)
    site.run()
    before = snapshot(site)
    shutil.rmtree(site.inbox)
    for file in [*site.folder.glob("pgehres.sqlite*"), *site.folder.glob("serving.sqlite*")]:
        file.unlink()
    site.run()
    assert snapshot(site) == before


def test_a_foreign_file_in_the_lake_fails_a_check(site):
    site.put(banner_file(), [banner()])
    site.run()
    (piece,) = (site.folder / "lake/banner_events").rglob("*.parquet")
    shutil.copy(piece, piece.with_name("copy.parquet"))
    site.put(banner_file("20251202-003000"), [banner()])
    assert "copy.parquet" in problems(site.run(may_fail=True))["files_match_ledger"]


def test_a_lake_of_a_newer_format_is_left_alone(site):
    site.run()
    (site.folder / "lake/_format_version").write_text("99\n")
    with pytest.raises(StoreError, match="upgrade fr-assets"):
        site.run()


def test_a_file_that_was_away_when_a_rule_changed_is_read_when_it_comes_back(site, tmp_path):
    path = site.put(banner_file(), [banner(), banner(banner="B2")])
    site.run()
    away = path.rename(tmp_path / path.name)
    site.settings["fundraising"] = {"banner_pattern": "B1"}
    site.run()
    away.rename(path)
    site.run()
    assert site.rows("SELECT banner FROM bannerimpressions", "pgehres") == [("B1",)]
