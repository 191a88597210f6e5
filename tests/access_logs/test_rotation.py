"""Each line of a rotated log counts once, whatever happens to its file."""

import gzip
import random
from collections import Counter
from datetime import date
from itertools import count

import pytest

from fr_assets.ingest import growth, log_head, parse, rotation
from fr_assets.ingest.inbox_files import name_in_ledger
from fr_assets.resources.table import Days
from tests.access_logs.logs import append, file_problems, line, load, pages, rotate, text


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.thorough) for seed in range(1, 9))])
def test_two_servers_logs_through_random_growth_rotation_and_copies(site, monkeypatch, seed):
    monkeypatch.setattr(growth, "SMALLEST_BYTES", 0)
    rng, numbers, written = random.Random(seed), count(1), Counter()
    logs = [site.put(f"web{n}/access.log", b"") for n in (1, 2)]
    rotations = dict.fromkeys(logs, 0)
    for _ in range(8):
        for log in rng.choices(logs, k=4):
            # Both servers' logs of a day start with the same line.
            new = [] if log.stat().st_size else [f"day{rotations[log]}"]
            new += [f"p{next(numbers)}" for _ in range(rng.randint(1, 3))]
            append(log, text(*new))
            written.update(new)
            if (action := rng.choice(["copytruncate", "compress", "rename", "backup", None, None])) == "backup":
                site.put(f"backup{next(numbers)}/access.log", log.read_bytes())
            elif action:
                rotations[log] += 1
                rotate(log, action, rotations[log])
        assert not load(site).refused
        assert pages(site) == written
        for old in site.inbox.glob("web*/access.log?*"):
            if rng.random() < 0.3:
                old.unlink()
    assert not load(site).loaded
    assert not file_problems(site)


def test_a_half_written_line_waits_and_a_hole_of_zeros_is_skipped(site):
    whole = text("a", "b")
    log = site.put("access.log", bytes(3_000_000) + whole[:-30])
    site.put("saved/access.log", text("x", "y").rstrip())
    site.put("new/access.log", text("z")[:20])
    load(site)
    assert pages(site) == Counter("axy")
    assert sorted(each["ignored"] for each in site.status()["files"]) == [0, 1]
    assert file_problems(site) == {"new/access.log": "It is not loaded: its first line has no line end yet."}

    append(log, whole[-30:])
    site.put("new/access.log", text("z"))
    load(site)
    assert pages(site) == Counter("abxyz")
    assert not any(each["ignored"] or each["invalid"] for each in site.status()["files"])
    assert not file_problems(site)


def test_logs_that_part_after_a_run_both_count_and_a_packed_half_line_makes_no_other_log(site):
    second = site.put("web2/access.log", text("same"))
    load(site)
    site.put("web1/access.log", text("same", "a"))
    append(second, text("b", "c"))
    site.put("backup/access.log.gz", gzip.compress(second.read_bytes()[:-30]))
    assert not load(site).refused
    assert pages(site) == Counter(["same", "same", *"abc"])


def test_a_log_may_grow_or_be_rotated_while_it_is_read(site, monkeypatch):
    log, meanwhile = site.put("access.log", text("a")), []

    def open_log(path, head):
        if meanwhile and meanwhile.pop() == "rotate":
            log.rename(log.with_name("access.log.1"))
            log.write_bytes(text("x", "y", "z"))
        return log_head.open_log(path, head)

    def grow(reader, first_lines):
        append(log, text("b"))

    monkeypatch.setattr(parse, "open_log", open_log)
    with monkeypatch.context() as patch:
        patch.setattr(rotation.RotatedLines, "inspect", grow)
        assert not load(site).refused
    assert pages(site) == Counter("a")

    meanwhile.append("rotate")
    assert not load(site).refused
    assert pages(site) == Counter("a")
    load(site)
    assert pages(site) == Counter("abxyz")


def test_renamed_logs_are_not_opened_again(site, monkeypatch):
    old = site.put("access.log.2.gz", [line("/a")])
    site.put("access.log.1", text("b"))
    load(site)
    old.rename(old.with_name("access.log.3.gz"))
    site.put("access.log.2.gz", [line("/b")])
    old.with_name("access.log.1").unlink()
    opened, open_raw = set(), log_head.open_raw
    monkeypatch.setattr(log_head, "open_raw", lambda path, **how: opened.add(path.name) or open_raw(path, **how))
    assert not load(site).loaded
    assert opened == {"access.log.2.gz"}


def test_an_edited_log_replaces_itself_and_a_cut_or_differing_one_is_refused(site, monkeypatch):
    monkeypatch.setattr(rotation, "HEAD_LINES", 2)
    log = site.put("access.log", text("a", "b", "c"))
    load(site)
    site.put("access.log", text("a", "c", "d"))
    load(site)
    assert pages(site) == Counter("acd")

    site.put("access.log", text("a", "c"))
    other = site.put("other/access.log", text("a", "c", "x", "y"))
    assert sorted(load(site).refused) == [str(log), str(other)]
    assert "is shorter" in file_problems(site)["access.log"]
    assert "has other lines later" in file_problems(site)["other/access.log"]
    assert pages(site) == Counter("acd")

    other.unlink()
    with site.open() as (home, catalog):
        name = name_in_ledger(home, catalog.sources, "access.log")
    load(site, retract=(name,))
    append(log, text("e"))
    load(site)
    assert not pages(site)
    load(site, paths=(log,))
    assert pages(site) == Counter("ace")


def test_a_shorter_log_that_comes_later_is_a_copy_only_if_it_is_the_loaded_ones_start(site, monkeypatch):
    monkeypatch.setattr(rotation, "HEAD_LINES", 2)
    site.put("web1/access.log", text("a", "b", "c", "d"))
    load(site)
    site.put("backup/access.log", text("a", "b", "c"))
    other = site.put("web2/access.log", text("a", "b", "x"))
    assert list(load(site).refused) == [str(other)]
    assert list(file_problems(site)) == ["web2/access.log"]
    assert pages(site) == Counter("abcd")


def test_a_cut_last_line_is_left_out_of_a_packed_log_too(site):
    site.put("access.log.2.gz", gzip.compress(text("a", "b")[:-30]))
    [record] = load(site).loaded
    assert (record.consumed, sum(record.ignored.values()), record.invalid) == (1, 1, {})


def test_new_rules_find_a_log_under_its_new_name_and_take_no_earlier_copy_for_it(site, tmp_path):
    folder = tmp_path / "nginx"
    folder.mkdir()
    (folder / "access.log").write_bytes(text("a", "b"))
    (folder / "access.log.1").write_bytes(text("x", "y"))
    site.put("access.log", text("x"))
    load(site, paths=(folder,))
    (folder / "access.log.1").unlink()
    rotate(folder / "access.log", "compress", 1)
    site.settings["traffic"] = {"sites": ["example.org"]}
    load(site)
    assert "no longer found" in load(site, paths=(folder,)).notices[0]
    assert "lost files of access_request_logs" in site.problems()
    assert not load(site, redo=Days(date(2025, 12, 2), date(2025, 12, 2))).refused
    assert site.rows("SELECT page, site FROM requests ORDER BY page") == [
        *(("/a", "example.org"), ("/b", "example.org")),
        *(("/x", "this site"), ("/y", "this site")),
    ]
    assert not site.status()["waiting"]


def test_growth_neither_puts_off_a_purge_nor_undoes_it(site):
    log = site.put("access.log", text("a"))
    load(site)
    with site.open() as (home, _), home.ledger.transaction() as connection:
        connection.exec_driver_sql("UPDATE files SET first_loaded_at = '2025-01-01 00:00:00.000000'")
    append(log, text("b"))
    load(site)
    load(site, purge=True)
    append(log, text("c"))
    load(site)
    assert pages(site) == Counter("abc")
    assert not site.rows("FROM private_requests")


def test_the_sensor_takes_a_log_that_never_rests_once_a_minute(site):
    site.settings["settle_seconds"] = 3600
    log = site.put("access.log", text("a"))
    assert load(site, settled_only=True).loaded
    append(log, text("b"))
    assert not load(site, settled_only=True).loaded
    with site.open() as (home, _), home.ledger.transaction() as connection:
        connection.exec_driver_sql("UPDATE files SET loaded_at = datetime('now', '-61 seconds')")
    assert load(site, settled_only=True).loaded
