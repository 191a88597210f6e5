"""Of a plain file that grows, only the new lines are parsed and published."""

import json
import os
import shutil
import time

import pytest

from fr_assets.ingest import growth, lines, step
from tests.events import banner, banner_file, landing, landing_file
from tests.fundraising.helpers import Loader


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.setattr(growth, "SMALLEST_BYTES", 0)
    return Loader(tmp_path / "home")


@pytest.fixture
def parsed(monkeypatch):
    """The numbers of the lines that the reader gave out."""
    numbers, usual = [], lines.TextLines.batches

    def watched(reader, raw):
        for batch in usual(reader, raw):
            numbers.extend(batch["line_number"].to_pylist())
            yield batch

    monkeypatch.setattr(lines.TextLines, "batches", watched)
    return numbers


def append(path, *events, end="\n"):
    with path.open("a") as file:
        file.write("\n".join(each if isinstance(each, str) else json.dumps(each) for each in events) + end)


def shown(minute, uuid, **fields):
    return banner(f"2025-12-02T00:{minute:02}:00Z", {"uuid": uuid}, **fields)


def test_new_lines_are_numbered_on_and_a_repeated_id_counts_once(site, parsed):
    path = site.put(banner_file(), [shown(1, "a"), "", shown(2, "b"), shown(2, "c", db=None)])
    site.run()
    first_share = site.stored("SELECT id FROM files_and_bannerimpressions ORDER BY id")[0]
    append(path, shown(2, "a"), shown(2, "c"), "junk")
    (record,) = site.run().loaded
    assert parsed == [1, 3, 4, 5, 6, 7]
    assert (record.lines, record.consumed, record.ignored) == (6, 3, {"duplicate": 1})
    assert site.rows("SELECT line_number FROM banner_events ORDER BY 1") == [(1,), (3,), (6,)]
    assert site.rows("SELECT line_number FROM rejected_lines ORDER BY 1") == [(4,), (7,)]
    assert site.cells("timestamp, count") == [("2025-12-02 00:01:00", 10), ("2025-12-02 00:02:00", 20)]
    assert site.stored("SELECT consumed_events, ignored_events, invalid_events FROM files") == [(3, 1, 2)]
    assert first_share in site.stored("SELECT id FROM files_and_bannerimpressions")
    site.run(retract=(banner_file(),))
    assert site.cells() == []
    assert not list(site.folder.glob("lake/[!.]*/**/*.parquet"))


def test_a_new_line_can_beat_a_click_of_its_own_file(site):
    path = site.put(landing_file(), [landing("2025-12-02T00:05:00Z", contact_id="7", link_id="later")])
    site.run()
    views = site.stored("SELECT id FROM landingpageimpression_raw")
    append(path, landing("2025-12-02T00:04:00Z", contact_id="7", link_id="first"))
    site.run()
    append(path, landing("2025-12-02T00:04:00Z", contact_id="7", link_id="as early"))
    site.run()
    assert site.clicks() == [("7", "first")]
    assert site.stored("SELECT id FROM landingpageimpression_raw ORDER BY id") == [*views, (2,), (3,)]


def test_a_file_keeps_its_first_lines_when_a_copy_of_them_is_loaded_just_before_the_rest(site, monkeypatch):
    monkeypatch.setattr(step, "BATCH_FILES", 1)
    copy, grown = banner_file("20251202-001500"), banner_file("20251202-003000")
    path = site.put(grown, [shown(1, "a"), shown(2, "b")])
    site.run()
    shutil.copy(path, site.inbox / copy)
    append(path, shown(3, "c"))
    site.run()
    assert site.rows("SELECT filename, count(*) FROM banner_events GROUP BY 1 ORDER BY 1") == [(copy, 2), (grown, 3)]


def edit_the_beginning(site, path):
    path.write_text(path.read_text().replace("B1", "B2"))


def spoil_the_note(site, path):
    (note,) = (site.folder / growth.FOLDER).iterdir()
    note.write_bytes(note.read_bytes()[:-1])


def damage_the_piece(site, path):
    next(site.folder.glob("lake/banner_events/*/*")).unlink()


@pytest.mark.parametrize("mishap", [edit_the_beginning, spoil_the_note, damage_the_piece])
def test_the_file_is_read_whole_if_anything_else_has_changed(site, parsed, mishap):
    path = site.put(banner_file(), [shown(1, "a")])
    site.run()
    mishap(site, path)
    append(path, shown(1, "a"), shown(1, "b", banner="B3"))
    site.run()
    assert parsed == [1, 1, 2, 3]
    assert site.cells() == [("B2" if mishap is edit_the_beginning else "B1", 10), ("B3", 10)]


def test_a_last_line_without_its_end_may_become_another(site):
    path = site.put(banner_file(), [shown(1, "a")])
    append(path, shown(1, "b"), end="")
    site.run()
    append(path, " junk")
    (record,) = site.run().loaded
    assert (record.consumed, record.invalid) == (1, {"not a JSON object": 1})


def test_what_grew_while_the_database_was_not_written_arrives_together(site):
    path = site.put(banner_file(), [shown(1, "a")])
    site.run()
    for minute in (1, 2):
        append(path, shown(minute, str(minute)))
        site.run(selection=frozenset({"banner_events"}))
    site.run()
    assert site.cells("timestamp, count") == [("2025-12-02 00:01:00", 20), ("2025-12-02 00:02:00", 10)]


def test_a_file_that_grows_into_a_copy_of_another_counts_once(site):
    site.put(banner_file(), [shown(1, "a"), shown(2, "b")])
    path = site.put(banner_file("20251202-003000"), [shown(1, "a")])
    site.run()
    append(path, shown(2, "b"))
    site.run()
    assert site.rows("SELECT count(*), min(filename) = max(filename) FROM banner_events") == [(2, True)]
    assert site.stored("SELECT sum(count) FROM bannerimpressions") == [(20,)]


def test_the_note_goes_a_day_after_the_file_last_grew(site):
    site.put(banner_file(), [shown(1, "a")])
    site.run()
    (note,) = (site.folder / growth.FOLDER).iterdir()
    os.utime(note, (time.time() - 86_500,) * 2)
    site.run()
    assert not note.exists()
