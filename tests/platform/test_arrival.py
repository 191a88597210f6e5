"""A file that arrives neither erases good rows nor counts twice."""

import json
from datetime import datetime

import pytest

from fr_assets.ingest import parse_job, rereading
from tests.editors.files import dump_file, viewed
from tests.events import banner, banner_file
from tests.fundraising.helpers import Loader

EARLIER, LATER = banner_file("20251202-001500", 100), banner_file("20251202-003000", 100)
GOOD = [banner(), banner()]


@pytest.fixture
def site(tmp_path):
    return Loader(tmp_path / "home")


def counted(site):
    return dict(site.rows("SELECT filename, count(*) FROM banner_events GROUP BY 1"))


def test_a_version_without_a_valid_line_is_refused(site):
    site.put(EARLIER, GOOD)
    site.run()
    utf16 = "".join(f"{json.dumps(line)}\n" for line in GOOD).encode("utf-16")
    for junk in (b"", b"<html>\n<h1>502 Bad Gateway</h1>\n</html>\n", b"\0" * 4096, utf16):
        site.put(EARLIER, junk)
        assert len(site.run().refused) == 1
        assert EARLIER in site.problems("no_file_refused")
        assert site.cells() == [("B1", 2)]


def test_a_file_can_be_emptied_by_retracting_it(site):
    site.put(EARLIER, GOOD)
    site.run()
    site.put(EARLIER, b"")
    site.run()
    assert "it has no valid line (it is empty), so its loaded version stays" in site.problems()[EARLIER]
    site.run(retract=(EARLIER,))
    site.run()
    assert (site.cells(), site.problems("no_file_refused")) == ([], {})


@pytest.mark.parametrize("order", [[[EARLIER, LATER]], [[EARLIER], [LATER]], [[LATER], [EARLIER]]])
def test_one_log_under_two_names_counts_once(site, order):
    for names in order:
        for name in names:
            site.put(name, GOOD)
        site.run()
    assert (counted(site), site.cells()) == ({EARLIER: 2}, [("B1", 2)])
    assert f"same content as {EARLIER}" in site.problems("no_duplicate_files")[LATER]
    assert site.is_up_to_date()
    (site.inbox / LATER).unlink()
    assert site.problems("no_duplicate_files") == {}


def test_a_duplicate_counts_once_its_twin_is_replaced_or_retracted(site):
    site.put(EARLIER, GOOD), site.put(LATER, GOOD)
    site.run()
    site.put(EARLIER, [banner()])
    site.run()
    assert counted(site) == {EARLIER: 1, LATER: 2}
    site.put(EARLIER, GOOD)
    site.run()
    site.run(retract=(EARLIER,), load=False)
    assert (counted(site), site.cells(), site.problems("no_duplicate_files")) == ({LATER: 2}, [("B1", 2)], {})


def test_a_duplicate_that_is_needed_and_gone_is_named(site):
    site.put(LATER, GOOD)
    site.run()
    site.put(EARLIER, GOOD)
    site.run()
    (site.inbox / LATER).unlink()
    site.put(EARLIER, [banner()])
    site.run()
    assert "put it back" in site.problems("no_duplicate_files")[LATER]


def test_equal_files_that_are_dated_by_their_names_both_count(site):
    for day in ("2025-12-01", "2025-12-02"):
        site.put(dump_file(day), [viewed(10, 5)])
    site.run(selection=frozenset({"pageviews", "rejected_lines"}))
    assert site.rows("SELECT count(DISTINCT day) FROM pageviews") == [(2,)]


def test_lines_from_the_future_are_read_when_their_time_has_come(site, monkeypatch):
    class SlowClock(datetime):
        @classmethod
        def now(cls, zone):
            return datetime(2025, 11, 30, tzinfo=zone)

    site.put(EARLIER, [banner("2025-11-30T00:00:00Z"), banner(), banner("2099-01-01T00:00:00Z")])
    with monkeypatch.context() as patched:
        for module in (parse_job, rereading):
            patched.setattr(module, "datetime", SlowClock)
        site.run()
        assert (counted(site), site.is_up_to_date()) == ({EARLIER: 1}, True)
    site.run()
    assert (counted(site), site.is_up_to_date()) == ({EARLIER: 2}, True)


def test_rows_that_a_changed_rule_cannot_reach_are_named(site):
    raw = site.put(EARLIER, GOOD)
    site.run()
    moved = raw.rename(site.folder / EARLIER)
    site.settings["first_day"] = "2020-01-01"
    site.run()
    assert EARLIER in site.problems()["lost files of banner_event_logs"]
    moved.rename(raw)
    site.run()
    assert "lost files of banner_event_logs" not in site.problems()


def test_a_loaded_file_that_is_archived_keeps_its_place(site):
    site.put(LATER, GOOD)
    site.run()
    (site.inbox / LATER).unlink()
    site.put(EARLIER, GOOD)
    site.run()
    assert (counted(site), list(site.problems("no_duplicate_files"))) == ({LATER: 2}, [EARLIER])
