"""In a large load, files are published while later ones are still being read."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest

from fr_assets.ingest import step as ingest
from fr_assets.pipelines.fundraising.pgehres import writer
from fr_assets.resources.errors import StoreError
from fr_assets.resources.table import Days
from tests.events import banner, banner_file
from tests.fundraising.helpers import Loader

DAYS = [date(2025, 12, day) for day in (1, 2, 3)]
NAMES = [banner_file(f"{day:%Y%m%d}-001500") for day in DAYS]


@pytest.fixture
def site(tmp_path, mariadb_url, monkeypatch):
    monkeypatch.setattr(ingest, "BATCH_TEXT_BYTES", 1)
    site = Loader(tmp_path, mysql_url=mariadb_url)
    for day, name in zip(DAYS, NAMES, strict=True):
        site.put(name, [banner(f"{day}T00:01:00Z")])
    return site


@pytest.fixture
def transactions(monkeypatch):
    """The files of each."""
    seen, write = [], writer.write_banners
    monkeypatch.setattr(writer, "write_banners", lambda batch: seen.append(batch.incoming) or write(batch))
    return seen


def fail_at_first(monkeypatch, errors):
    write = writer.write_landings

    def fail_or_write(*arguments):
        if errors:
            raise errors.pop()
        return write(*arguments)

    monkeypatch.setattr(writer, "write_landings", fail_or_write)


def test_what_was_written_ahead_is_reported_once(site, transactions):
    report = site.run()
    assert transactions == [[name] for name in NAMES]
    assert site.cells("count") == [(10,)] * 3
    written = [(each.partition, each.rows) for each in report.written if each.table.name == "bannerimpressions"]
    assert written == [(day, 1) for day in DAYS]


def test_a_backfill_writes_each_file_once(site, transactions):
    site.run()
    transactions.clear()
    site.run(redo=Days())
    assert transactions == [NAMES]


def test_a_run_that_does_not_select_the_database_leaves_it_alone(site, transactions):
    site.run(selection=frozenset({"banner_events", "rejected_lines"}))
    assert site.rows("SELECT count(*) FROM banner_events") == [(3,)]
    assert transactions == []


@pytest.mark.parametrize(("failures", "reported", "cells"), [(1, [], 3), (9, ["Down."], 0)])
def test_a_failure_ahead_is_tried_again_in_the_end(site, monkeypatch, failures, reported, cells):
    fail_at_first(monkeypatch, [StoreError("Down.")] * failures)
    assert site.run(may_fail=True).failures == reported
    assert site.rows("SELECT count(*) FROM banner_events") == [(3,)]
    assert site.cells("count") == [(10,)] * cells


def test_a_bug_ahead_is_told_even_if_the_second_try_works(site, monkeypatch):
    fail_at_first(monkeypatch, [KeyError("once")])
    with pytest.raises(KeyError, match="once"):
        site.run()
    assert site.cells("count") == [(10,)] * 3


def test_reading_goes_on_while_another_home_writes_to_the_database(site):
    with site.open() as (other, _), ThreadPoolExecutor() as pool:
        with other.pgehres.writing():
            running = pool.submit(site.run)
            deadline = time.monotonic() + 60
            while len(other.ledger.files_named(NAMES)) < 3 and time.monotonic() < deadline:
                time.sleep(0.1)
            assert len(other.ledger.files_named(NAMES)) == 3
        running.result()
    assert site.cells("count") == [(10,)] * 3
