"""The index of earlier pairs gives the `user_edited_pages` that plain Python does, whatever happens to it."""

import os
import random
import shutil
from datetime import date, timedelta

import pytest

from fr_assets.pipelines.editors import new_pairs, pair_index, tables
from tests.editors.files import edit


class Edits:
    """Files of (day, editor, wiki, page), in a home and in a dict."""

    def __init__(self, site):
        self.site, self.files, self.rng = site, {}, random.Random(1)
        self.index = site.folder / pair_index.FOLDER

    def put(self, name, day, count=20, *more):
        pick = self.rng.choice
        pairs = [(pick(range(1, 6)), pick(["enwiki", "dewiki"]), pick(range(1, 15))) for _ in range(count)]
        days = [date.fromisoformat(day) + timedelta(pick(range(3))) for _ in range(count + len(more))]
        self.files[name] = [(day, *pair) for day, pair in zip(days, [*pairs, *more], strict=True)]
        lines = [edit(day, editor, page, wiki) for day, editor, wiki, page in self.files[name]]
        self.site.put(f"page_change-{name}.jsonl", lines)

    def run_and_compare(self, **request):
        self.site.run(**request)
        first = {}
        for day, *pair in sorted(row for rows in self.files.values() for row in rows):
            first.setdefault(tuple(pair), day)
        stored = self.site.rows("SELECT user_central_id, wiki_id, page_id, first_edit_day FROM user_edited_pages")
        assert sorted(stored) == sorted((*pair, day) for pair, day in first.items())

    def index_files(self):
        return {file.name: file.stat().st_mtime_ns for file in self.index.iterdir()}


def with_a_history(site):
    edits = Edits(site)
    edits.put("old", "2023-05-01")
    edits.put("recent", "2024-10-01")
    edits.put("open", "2024-11-01")
    edits.run_and_compare()
    edits.put("today", "2024-11-10")
    edits.run_and_compare()
    assert len(edits.index_files()) == 2
    return edits


@pytest.fixture
def edits(site, monkeypatch):
    monkeypatch.setattr(new_pairs, "INDEX_PAYS_FROM", 0)
    return with_a_history(site)


def test_a_new_day_reads_no_earlier_month(edits):
    before = edits.index_files()
    edits.put("next", "2024-11-20")
    with edits.site.open() as (home, _):
        *earlier, _ = home.lake.files(tables.EDITS_PER_PAGE)
    for file in earlier:
        spoil_unseen(file)
    edits.run_and_compare()
    assert edits.index_files() == before


def spoil_unseen(file):
    """Keeps the size and time, so that only reading the file would tell."""
    status = file.stat()
    file.write_bytes(bytes(status.st_size))
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))


def test_a_new_month_keeps_the_index_of_earlier_years_until_the_year_ends(edits):
    for day, kept, files in (("2024-12-01", 1, 2), ("2025-01-01", 0, 1)):
        before = edits.index_files()
        edits.put(day, day)
        edits.run_and_compare()
        assert (len(edits.index_files().items() & before.items()), len(edits.index_files())) == (kept, files)


def test_late_replaced_and_retracted_files(edits):
    edits.put("late", "2022-01-01")
    edits.put("recent", "2024-10-01")
    edits.run_and_compare()
    edits.put("today", "2024-11-10", 40)
    edits.run_and_compare()
    del edits.files["old"]
    edits.run_and_compare(retract=("page_change-old.jsonl",))
    edits.put("today", "2024-11-10", 40)
    edits.run_and_compare()


def test_an_index_that_is_lost_cut_short_or_swapped_is_made_again(edits):
    one, other = edits.index.iterdir()
    whole = one.read_bytes()
    for harm in (lambda: shutil.rmtree(edits.index), lambda: one.write_bytes(whole[:99]), lambda: other.replace(one)):
        harm()
        edits.put("today", "2024-11-10", 40)
        edits.run_and_compare()
        assert one.read_bytes() == whole


def test_ids_that_do_not_fit_a_key(edits):
    # Packed without care, the first would pass for the second.
    large, small, largest = (2**32 + 1, "frwiki", 1), (1, "frwiki", 2), (2**32 - 1, "frwiki", 2**32 - 1)
    edits.put("recent", "2024-10-01", 5, large, largest, (1, "frwiki", 2**40))
    edits.run_and_compare()
    for pairs in ([small, largest], [large, (1, "frwiki", 2**40), (2, "frwiki", 2**40)]):
        edits.put("today", "2024-11-10", 5, *pairs)
        edits.run_and_compare()
