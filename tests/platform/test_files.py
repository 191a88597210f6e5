"""A file is its name, and counts wholly or not at all."""

import bz2
import gzip
import json
import lzma
import os
import time
from itertools import count
from pathlib import Path
from unittest.mock import Mock

import pytest
from xopen import xopen

from fr_assets.ingest import inbox_files, raw_file
from fr_assets.ingest import step as ingest
from fr_assets.ingest.lines import TextLines
from fr_assets.resources.lake import Lake
from tests.events import banner, banner_file
from tests.site import problems

NAME, OTHER = banner_file(), banner_file("20251202-003000")


def content(count):
    return "".join(json.dumps(banner(capsule={"uuid": f"{n**9}"})) + "\n" for n in range(count)).encode()


def flipped(data, position):
    return data[:position] + bytes([data[position] ^ 0xFF]) + data[position + 1 :]


def impressions(site):
    return site.rows("SELECT coalesce(sum(count), 0) FROM bannerimpressions", "pgehres")[0][0]


def refusals(site):
    return {Path(each["path"]).name: each["cause"] for each in site.status()["refused"]}


def test_damaged_and_misnamed_files_are_refused_with_the_cause_while_the_others_load(site):
    whole = content(50)
    cases = {
        banner_file("20251202-010000") + ".gz": (gzip.compress(whole)[:-20], "truncated"),
        banner_file("20251202-020000") + ".gz": (flipped(gzip.compress(whole), -6), "damaged"),
        banner_file("20251202-030000") + ".gz": (whole, "damaged"),
        banner_file("20251202-040000") + ".gz": (b"", "truncated"),
        banner_file("20251202-050000") + ".bz2": (bz2.compress(whole)[:-20], "truncated"),
        banner_file("20251202-060000") + ".bz2": (flipped(bz2.compress(whole), 200), "damaged"),
        banner_file("20251202-070000") + ".xz": (lzma.compress(whole)[:-20], "truncated"),
        banner_file("20251202-080000"): (whole[:-20], "middle of line 50"),
        banner_file("20251302-001500"): (whole, "not a date"),
        banner_file(percent=0): (whole, "sample rate"),
        banner_file(percent=101): (whole, "sample rate"),
        "centralnotice-impressions-20251202.log": (whole, "expected a name like"),
    }
    for name, (data, _) in cases.items():
        site.put(name, data)
    site.put(NAME, content(2))
    site.put("notes.txt", ["hello"])
    found = problems(site.run())
    assert impressions(site) == 20
    causes = refusals(site)
    assert {name: cause for name, (_, cause) in cases.items() if cause not in causes.get(name, "")} == {}
    assert all(name in found["no_file_refused"] for name in cases)
    assert "notes.txt" in found["every_file_recognised"]
    assert not site.run().written


def test_a_refused_version_leaves_the_earlier_one_and_is_tried_again_when_it_changes(site):
    site.put(NAME, content(2))
    site.run()
    site.put(NAME, content(5)[:-9])
    site.run()
    assert (impressions(site), list(refusals(site))) == (20, [NAME])
    site.put(NAME, content(5))
    site.run()
    assert (impressions(site), refusals(site)) == (50, {})


def test_a_file_that_grows_while_it_is_read_counts_only_once_it_rests(site, monkeypatch):
    path = site.put(NAME, content(2))
    with monkeypatch.context() as patch:
        patch.setattr(TextLines, "inspect", lambda *_: path.write_bytes(content(3)))
        site.run()
    assert impressions(site) == 0
    assert site.status()["waiting"] == [str(path)]
    site.run()
    assert impressions(site) == 30


def test_a_compression_bomb_is_refused(site, monkeypatch):
    monkeypatch.setattr(raw_file, "FREE_EXPANSION_BYTES", 1 << 20)
    site.put(f"{NAME}.gz", gzip.compress(b"x" * 50_000_000))
    site.put(f"{OTHER}.gz", gzip.compress(b"x\n" * 5_000_000))
    site.run()
    assert ["expands" in cause for cause in refusals(site).values()] == [True, True]


def test_rotation_counts_once_and_moving_out_retracts_nothing(site):
    plain = site.put(NAME, content(2))
    site.run()
    rotated = site.put(f"old/{NAME}.gz", gzip.compress(content(2)))
    assert not site.run().loaded
    plain.unlink()
    rotated.unlink()
    site.run()
    assert (impressions(site), refusals(site)) == (20, {})


def test_two_files_of_one_name_that_differ_are_refused_until_one_goes(site):
    site.put(NAME, content(2))
    twin = site.put(f"{NAME}.gz", gzip.compress(content(3)))
    site.run()
    assert (impressions(site), len(refusals(site))) == (0, 2)
    twin.unlink()
    site.run()
    assert (impressions(site), refusals(site)) == (20, {})


@pytest.mark.parametrize("comeback", ["its own path", "new content"])
def test_retracted_content_stays_out(site, comeback):
    path = site.put(NAME, content(2))
    site.run()
    site.run(retract=(NAME,))
    path.touch()
    site.run(paths=(site.inbox,))
    assert (impressions(site), site.rows("FROM banner_events")) == (0, [])
    if comeback == "new content":
        site.put(NAME, content(3))
    site.run(paths=(path,) if comeback == "its own path" else ())
    assert impressions(site) == (30 if comeback == "new content" else 20)


def test_only_the_sensor_waits_for_a_file_to_settle(site):
    site.settings["settle_seconds"] = 3600
    site.put(NAME, content(1))
    assert not site.run(settled_only=True).loaded
    assert site.run().loaded


def test_the_start_of_a_run_counts_toward_the_rest_but_not_for_all_of_it(site):
    site.settings["settle_seconds"] = 3600
    path = site.put(NAME, content(1))
    assert not site.run(settled_only=True, head_start=3600).loaded
    os.utime(path, (time.time() - 1000,) * 2)
    assert not site.run(settled_only=True, head_start=2000).loaded
    assert site.run(settled_only=True, head_start=3000).loaded


def test_a_gap_between_files_is_reported(site):
    for lines, stamp in enumerate(("20251202-001501", "20251202-002959", "20251202-011500"), 1):
        site.put(banner_file(stamp), content(lines))
    assert "2025-12-02 00:45: These 2 time slots, up to 2025-12-02 01:00," in problems(site.run())["no_missing_slots"]


@pytest.mark.parametrize("error", [KeyboardInterrupt, MemoryError])
def test_an_interruption_while_reading_does_not_refuse_the_file(site, monkeypatch, error):
    site.put(NAME, content(2))
    with monkeypatch.context() as patch, pytest.raises(error):
        patch.setattr(TextLines, "inspect", Mock(side_effect=error))
        site.run()
    site.run()
    assert (impressions(site), refusals(site)) == (20, {})


def test_a_file_that_could_not_be_read_is_tried_again_later(site, monkeypatch):
    site.put(NAME, content(2))
    with monkeypatch.context() as patch:
        patch.setattr(raw_file, "_decompressed", Mock(side_effect=OSError(116, "Stale file handle")))
        site.run()
    assert impressions(site) == 0
    monkeypatch.setattr(inbox_files, "RETRY_SECONDS", 1)
    site.run()
    assert (impressions(site), refusals(site)) == (20, {})


def test_a_source_that_fails_holds_up_no_other(site):
    site.settings["geoip_db"] = site.folder / "absent.mmdb"
    site.put("sampled-1000.tsv.log-20251202", ["a line"])
    site.put(NAME, content(2))
    assert "absent.mmdb" in site.run(may_fail=True).failures[0]
    assert impressions(site) == 20


def test_a_batch_that_finds_no_room_holds_up_no_other(site, monkeypatch):
    staging, batches = Lake.staging, count(1)

    def room_for_all_but_the_second(lake):
        if next(batches) == 2:
            raise OSError(28, "No space")
        return staging(lake)

    monkeypatch.setattr(ingest, "BATCH_TEXT_BYTES", 1)
    monkeypatch.setattr(Lake, "staging", room_for_all_but_the_second)
    for lines, stamp in enumerate(("20251202-001500", "20251202-003000", "20251202-004500"), 1):
        site.put(banner_file(stamp), content(lines))
    assert "No space" in site.run(may_fail=True).failures[0]
    assert impressions(site) == 40


@pytest.mark.parametrize(("real", "named"), [(".gz", ""), (".bz2", ""), (".xz", ""), (".zst", ""), (".xz", ".bz2")])
def test_a_compressed_file_with_the_wrong_suffix_is_refused_and_the_earlier_rows_stay(site, real, named):
    earlier = site.put(NAME, content(2))
    site.run()
    earlier.unlink()
    with xopen(site.inbox / (NAME + named), "wb", format=real[1:], threads=0) as file:
        file.write(content(1))
    site.run()
    assert impressions(site) == 20
    assert list(refusals(site).values()) == [f"it is compressed as {real}, so its name must end in {real}"]


def test_a_link_that_leads_nowhere_holds_up_no_file(site):
    (site.inbox / "loop").symlink_to("loop")
    site.put(NAME, content(2))
    site.run()
    assert (impressions(site), list(refusals(site))) == (20, ["loop"])


def test_an_inbox_that_is_not_there_is_not_taken_for_an_empty_one(site, tmp_path):
    site.settings["inbox"] = tmp_path / "unmounted"
    assert "unmounted is not a folder" in site.cli("run", status=2).stderr
