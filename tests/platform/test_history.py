"""Looking for work and at health reads no more of a long history than of a short one, and gives the same answers."""

import os
import random
import sqlite3
from collections import Counter
from contextlib import closing, contextmanager
from dataclasses import asdict, replace
from datetime import datetime, timedelta
from itertools import pairwise
from unittest.mock import Mock

import pytest
import sqlalchemy as sa
from fastapi.testclient import TestClient

from fr_assets.cli.session import Session
from fr_assets.graph.step import Request
from fr_assets.health.feeds import feed_problems, missing_slots
from fr_assets.health.files import file_problems
from fr_assets.health.tables import _damage
from fr_assets.health.totals import latest_files, lines_by_reason, totals_by_source
from fr_assets.ingest import inbox_files, step
from fr_assets.ingest.duplicates import counted_twice
from fr_assets.ingest.inbox import InboxScan
from fr_assets.ingest.shortcuts import save_shortcuts
from fr_assets.orchestration.partitions import data_spans
from fr_assets.resources import ledger, ledger_format, ledger_schema
from fr_assets.resources.ledger_schema import FileRecord, FileState, Outcome, Piece, SeenPath
from fr_assets.web.app import create_app
from fr_assets.web.coverage import late_files
from tests.events import banner, banner_file
from tests.platform.forked import command
from tests.reports.reading import words
from tests.site import Site

START, SLOT = datetime(2025, 1, 1), timedelta(minutes=15)
BANNERS, LANDINGS = "banner_event_logs", "landing_event_logs"
SUMMARIES = ("file_totals", "flawed_files", "late_files", "shared_contents")
NAME = banner_file()


def record(name, source, stamp, **changes):
    counts = {"lines": 100, "consumed": 98, "ignored": {"robot": 1}, "invalid": {"corrupt": 1}}
    usual = FileRecord(name, source.name, "loaded", name, stamp, 10, name, source.rules, "", loaded_at=START, **counts)
    return replace(usual, **changes)


def piece(source, owner, day, rows=1):
    return Piece(next(iter(source.outputs)).name, day, owner, 0, f"{day}/{owner}", 0, rows, {})


def write(home, records, pieces):
    """As a commit of the lake does."""
    with home.ledger.transaction() as connection:
        connection.execute(
            ledger_schema.pieces.delete().where(ledger_schema.pieces.c.owner.in_([r.filename for r in records]))
        )
        ledger.put(connection, ledger_schema.pieces, map(asdict, pieces))
        ledger.put_files(connection, records)


def add_history(home, catalog, number):
    """The first half was inherited, and the last third is still in the inbox."""
    source, records, pieces = catalog.ingest.sources[BANNERS], [], []
    for slot in range(number):
        stamp = START + slot * SLOT + timedelta(seconds=slot % 3)
        name = banner_file(f"{stamp:%Y%m%d-%H%M%S}")
        state = FileState.INHERITED if slot < number / 2 else FileState.LOADED
        records.append(record(name, source, stamp, state=state, loaded_at=datetime(2025, 11, 1) + slot * SLOT))
        pieces.append(piece(source, name, (stamp - SLOT).date()))
        if slot > number * 2 / 3:
            (home.inbox / name).touch()
    write(home, records, pieces)
    pending = catalog.ingest.scan_inbox(home, Request()).pending
    seen = (SeenPath(path, file.signature, Outcome.ACCEPTED) for file in pending for path in file.copies)
    with home.ledger.transaction() as connection:
        ledger.put(connection, ledger_schema.seen_paths, map(asdict, seen))
    save_shortcuts(home.ledger, catalog.sources, catalog.ingest.scan_inbox(home, Request()))


@contextmanager
def counting_steps(home):
    """The steps of SQLite's virtual machine in each statement of the ledger."""
    steps = Counter()

    def watch(connection, _cursor, statement, *_):
        connection.connection.set_progress_handler(lambda: steps.update([statement]), 1)

    sa.event.listen(home.ledger._engine, "before_cursor_execute", watch)
    yield steps


def test_no_query_about_files_grows_with_their_number(tmp_path):
    def steps_with(number):
        with Site(tmp_path / str(number)).open() as (home, catalog), catalog.ingest.one_listing():
            add_history(home, catalog, number)
            source = catalog.ingest.sources[BANNERS]
            (home.inbox / NAME).touch()
            catalog.ingest.listing(home)
            with counting_steps(home) as steps:
                catalog.ingest.stale(home, Request())
                scan = catalog.ingest.scan_inbox(home, Request())
                assert [file.filename for file in scan.pending] == [NAME]
                write(home, [record(NAME, source, START + number * SLOT)], [piece(source, NAME, START.date())])
                write(home, [record(NAME, source, START + number * SLOT, state=FileState.DUPLICATE)], [])
                list(file_problems(home, catalog, scan))
                list(feed_problems(home, catalog.sources, scan, datetime(2026, 1, 1)))
                data_spans(home, catalog), late_files(home, catalog.sources), home.ledger.retracted()
                totals_by_source(home.ledger), latest_files(home.ledger, 10), lines_by_reason(home.ledger, "invalid")
            return steps

    short, long = steps_with(96 * 4), steps_with(96 * 16)
    assert [statement for statement in long if long[statement] > short[statement] + 50] == []


def test_a_run_lists_the_inbox_once_and_reads_only_new_names(site, monkeypatch):
    site.put(banner_file("20251202-000000"), [banner(banner="B0")])
    site.run()
    site.put(NAME, [banner()])
    listings, names = Mock(wraps=step.Listing), Mock(wraps=inbox_files.identify)
    monkeypatch.setattr(step, "Listing", listings)
    monkeypatch.setattr(inbox_files, "identify", names)
    for expected in ({NAME}, set()):
        with site.open() as (home, _):
            assert Session(home).run_and_report(Request(), "run") == 0
        assert (listings.call_count, {call.args[0] for call in names.call_args_list}) == (1, expected)
        listings.reset_mock(), names.reset_mock()


def test_a_file_rewritten_with_the_same_size_and_time_is_read_again(site):
    path = site.put(NAME, [banner(banner="B1")])
    site.run()
    before = path.stat()
    path.write_bytes(path.read_bytes().replace(b"B1", b"B2"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    site.run()
    assert site.rows("SELECT banner FROM banner_events") == [("B2",)]


def test_a_shared_listing_sees_files_come_and_go(site):
    (site.inbox / "deep").mkdir()
    os.utime(site.inbox / "deep", (0, 0))
    with site.open() as (home, catalog), catalog.ingest.one_listing():
        assert not catalog.ingest.scan_inbox(home, Request()).pending
        path = site.put(f"deep/{NAME}", [banner()])
        assert catalog.ingest.scan_inbox(home, Request()).paths == {str(path)}
        path.unlink()
        os.utime(site.inbox / "deep", (0, 0))
        assert not catalog.ingest.scan_inbox(home, Request()).pending


def test_a_copy_is_looked_at_again_when_its_twin_has_gone(site):
    first, second = site.put(NAME, [banner()]), site.put(f"old/{NAME}", [banner()])
    site.run()
    first.unlink()
    # This run forgets the first, and leaves the second alone.
    site.settings["settle_seconds"] = 3600
    site.run(settled_only=True)
    assert site.status()["waiting"] == [str(second)]


def test_a_name_with_two_suffixes_does_not_disturb_the_copies_of_another(site):
    for name in (NAME, f"{NAME}.gz"):
        site.put(name, [banner()])
    site.put(f"{NAME}.gz.gz", b"")
    site.run()
    assert site.status()["waiting"] == []


def test_an_idle_run_marks_the_files_of_an_upgraded_home(site):
    site.put(NAME, [banner()])
    site.run()
    with closing(sqlite3.connect(site.folder / "ledger.sqlite")) as database, database:
        database.execute("UPDATE sightings SET mark = NULL")
    assert "Nothing to do" in command(site, "run")[1]
    with site.open() as (home, catalog):
        assert not catalog.ingest.listing(home).unmarked


def random_change(chance, sources):
    records, pieces = [], []
    for number in chance.sample(range(40), chance.randint(1, 6)):
        source = chance.choice(sources)
        stamp = START + timedelta(hours=chance.randrange(0, 100, 3), minutes=chance.choice([0, 7, 8, 15, 30, 179]))
        consumed = chance.choice([0, 1, 90])
        ignored, invalid = ({r: chance.randint(1, 5) for r in chance.sample("abc", chance.randint(0, 2))} for _ in "12")
        each = record(
            f"file-{number}",
            source,
            chance.choice([stamp] * 9 + [None]),
            state=chance.choice([FileState.LOADED] * 4 + list(FileState)),
            content=str(chance.randrange(15)),
            rules=chance.choice([source.rules, "old"]),
            lines=consumed + sum([*ignored.values(), *invalid.values()]) + (chance.random() < 0.1),
            consumed=consumed,
            ignored=ignored,
            invalid=invalid,
            loaded_at=START + chance.randrange(20) * SLOT,
        )
        records.append(each)
        if each.state == FileState.LOADED:
            days = {(stamp - timedelta(hours=chance.choice([0, 1, 3, 50]))).date() for _ in "12"}
            pieces += [piece(source, each.filename, day, chance.randint(1, 9)) for day in sorted(days)]
    return records, pieces


def check_against_a_recount(home, catalog, sources):
    records = list(home.ledger.files().values())
    loaded = [each for each in records if each.state == FileState.LOADED]
    assert latest_files(home.ledger, 5) == sorted(loaded, key=lambda r: (r.loaded_at, r.filename), reverse=True)[:5]
    for outcome in ("ignored", "invalid"):
        reasons = sum((Counter(getattr(each, outcome)) for each in loaded), Counter())
        assert {row["reason"]: row["lines"] for row in lines_by_reason(home.ledger, outcome)} == reasons
    found = {(each.check, each.subject) for each in file_problems(home, catalog, InboxScan())}
    for each in records:
        counts, invalid = each in loaded, sum(each.invalid.values())
        many = invalid > each.lines * home.settings.max_invalid_share
        assert (("few_invalid_lines", each.filename) in found) == (counts and many)
        unequal = each.lines != each.consumed + invalid + sum(each.ignored.values())
        assert (("lines_add_up", each.filename) in found) == (counts and unequal)
    totals = {row.pop("source"): row for row in totals_by_source(home.ledger)}
    for source in sources:
        own = {each.filename: each for each in loaded if each.source == source.name}
        assert totals.get(source.name, {}) == (own and totals_of(own.values()))
        contents = Counter(each.content for each in own.values() if each.consumed)
        assert set(counted_twice(home.ledger, [source])[source]) == {key for key, n in contents.items() if n > 1}
        slot = source.slot
        filled = sorted({(stamp + slot / 2 - START) // slot for stamp in home.ledger.stamps(source.name)})
        gaps = [(START + (a + 1) * slot, START + (b - 1) * slot, b - a - 1) for a, b in pairwise(filled) if b > a + 1]
        assert missing_slots(source, home.ledger) == gaps
        late = Counter()
        for each in home.ledger.pieces(next(iter(source.outputs))):
            if (stamp := own[each.owner].stamp) and each.partition < (stamp - 2 * slot).date():
                late[each.owner] += each.rows
        assert {row["filename"]: row["events"] for row in late_files(home, [source])} == late


def totals_of(records):
    return {
        "files": len(records),
        "consumed": sum(each.consumed for each in records),
        "ignored": sum(sum(each.ignored.values()) for each in records),
        "invalid": sum(sum(each.invalid.values()) for each in records),
        "latest_stamp": max((each.stamp for each in records if each.stamp), default=None),
        "last_loaded": max(each.loaded_at for each in records),
    }


@pytest.mark.parametrize("seed", range(3))
def test_the_summaries_equal_a_recount_whatever_is_written(site, seed):
    chance = random.Random(seed)
    with site.open() as (home, catalog):
        sources = [catalog.ingest.sources[name] for name in (BANNERS, LANDINGS)]
        for _ in range(60):
            write(home, *random_change(chance, sources))
            if chance.random() < 0.1:
                sources = [replace(each, slot=timedelta(hours=chance.choice([0.25, 3, 24]))) for each in sources]
                home.settings = home.settings.model_copy(update={"max_invalid_share": chance.choice([0, 0.05, 0.5])})
            if chance.random() < 0.4:
                save_shortcuts(home.ledger, sources, InboxScan())
            check_against_a_recount(home, catalog, sources)
        assert_the_migration_gives_the_same_summaries(home)


def assert_the_migration_gives_the_same_summaries(home):
    def summaries(connection):
        return [sorted(connection.exec_driver_sql(f"SELECT * FROM {name}")) for name in SUMMARIES]

    with home.ledger.transaction() as connection:
        kept = summaries(connection)
        for name in (*SUMMARIES, "slot_lengths", "slot_gaps"):
            connection.exec_driver_sql(f"DROP TABLE {name}")
        for name in ("ix_sightings_outcome", "files_by_load", "files_by_delay", "files_to_read_again"):
            connection.exec_driver_sql(f"DROP INDEX {name}")
        connection.exec_driver_sql("ALTER TABLE sightings DROP COLUMN mark")
        ledger_format._add_file_summaries(connection)
        assert summaries(connection) == kept


def test_data_health_shows_the_latest_files_and_its_download_has_all(site):
    with site.open() as (home, catalog):
        _ = home.lake
        source = catalog.ingest.sources[BANNERS]
        write(home, [record(f"file-{n}", source, None, loaded_at=START + n * SLOT) for n in range(30)], [])
        client = TestClient(create_app(home))
        page = words(client, "data-health")
        assert ("The first 12 of 30 rows" in page, "file-18" in page, "file-17" in page) == (True, True, False)
        assert client.get("/data-health/files.csv").text.count("file-") == 30


def test_a_damaged_file_with_many_pieces_is_one_problem(site):
    with site.open() as (home, catalog):
        one = replace(piece(catalog.ingest.sources[BANNERS], "a.log", START.date()), damage="is missing")
        write(home, [], [one, replace(one, owner="b.log"), replace(one, owner="b.log", part=5)])
        (problem,) = _damage(home, catalog)
    assert (problem.subject, problem.message.count("a.log"), problem.message.count("b.log")) == (one.path, 1, 1)
