"""A revision whose editor is hidden counts for nobody, and hiding it redoes only what it changes."""

from dataclasses import replace
from datetime import date

import pytest

from fr_assets.graph import by_key
from fr_assets.pipelines.editors import tables
from fr_assets.resources import ledger
from fr_assets.resources.lake_format import OF_EARLIER_RELEASE
from tests.editors.files import dump_file, edit, history, suppression, titled, viewed, visibility
from tests.editors.test_corrections import stored, written
from tests.site import Site

DAY, LATER, LATEST = "2025-12-01", "2025-12-05T10:00:00", "2025-12-06T10:00:00"


def test_a_hidden_revision_gives_no_edit_no_views_and_no_top_page(site):
    one, other = (edit(DAY, 7, page, "dewiki", domain="de.wikipedia.org") for page in (10, 11))
    site.put("page_change-1.jsonl", [one, other, visibility(one, "2025-12-01T13:00:00", False)])
    site.put(dump_file("2025-12-02"), [viewed(10, 100, "de.wikipedia"), viewed(11, 3, "de.wikipedia")])
    site.run()
    assert stored(site, 7) == ({"12-01": 1}, {"12-02": 3}, {"12-01": 3}, [(12, 1, "dewiki", 11, 3)])
    assert site.problems() == {}


def received(event, time):
    return event | {"meta": {"dt": f"{time}Z"}}


def undeleted_as(event, page):
    restored = visibility(event, LATEST, True, "undelete")
    return restored | {"page": {"page_id": page}, "prior_state": {"page": event["page"]}}


# What follows a page's old and new revision, and how many of them then count.
CASES = {
    "another part is hidden": (lambda old, new: [visibility(new, LATER, True)], 2),
    "shown again, out of order": (lambda old, new: [visibility(new, LATEST, True), visibility(new, LATER, False)], 2),
    "both in one second": (lambda old, new: [visibility(new, LATER, False), visibility(new, LATER, True)], 1),
    "both in one second, as received": (
        lambda old, new: [received(visibility(new, LATER, shown), f"{LATER}.{1 + shown}") for shown in (True, False)],
        2,
    ),
    "hidden at an unknown time": (lambda old, new: [visibility(new, "", False), visibility(new, LATEST, True)], 1),
    "hidden before its event was sent": (lambda old, new: [visibility(new, LATER, False, "edit")], 1),
    "the same revision id on another wiki": (lambda old, new: [visibility(new, LATER, False) | {"wiki_id": "a"}], 2),
    "a canary": (lambda old, new: [visibility(new, LATER, False) | {"meta": {"domain": "canary"}}], 2),
    "deleted": (lambda old, new: [visibility(new, LATER, True, "delete")], 2),
    "deleted with its last editor hidden": (lambda old, new: [visibility(new, LATER, False, "delete")], 1),
    "suppressed": (lambda old, new: [suppression(new, LATER)], 0),
    "restored": (lambda old, new: [suppression(new, LATER), visibility(new, LATEST, True, "undelete")], 2),
    "restored under a new id": (lambda old, new: [suppression(new, LATER), undeleted_as(new, 5000)], 2),
    "restored, still hidden": (
        lambda old, new: [suppression(new, LATER), visibility(new, LATEST, False, "undelete")],
        0,
    ),
    "edited after that": (lambda old, new: [suppression(old, LATER), visibility(old, LATEST, False, "undelete")], 1),
    "edited, deleted and restored after that": (
        lambda old, new: [suppression(old, LATER), visibility(new, LATEST, True, "undelete")],
        1,
    ),
    "suppressed twice, and the second lifted": (
        lambda old, new: [
            *(suppression(each, LATER) for each in (old, new)),
            visibility(new, LATEST, True, "undelete"),
        ],
        1,
    ),
    "suppressed, and one shown": (lambda old, new: [suppression(new, LATER), visibility(new, LATEST, True)], 1),
}


def test_each_kind_of_change(site):
    lines = []
    for n, (follow, _) in enumerate(CASES.values(), 1):
        old, new = edit("2012-03-04", n, n), edit(DAY, n, n)
        lines += [*follow(old, new), old, new]
    site.put("page_change.jsonl", lines)
    site.put("2026-08.enwiki.2001.tsv", [history("2001-05-06", editor=99, revision=n) for n in (1, 2, 3)])
    parts = {1: "user", 2: "text,comment"}
    rows = [history("2001-05-06", 76, editor=99, revision=n, hidden_parts=each) for n, each in parts.items()]
    site.put("2026-09.enwiki.2001.tsv", rows)
    site.run()
    counts = dict(site.rows("SELECT user_central_id, sum(edit_count) FROM edits_per_editor GROUP BY 1"))
    assert {name: counts.get(n, 0) for n, name in enumerate(CASES, 1)} == {name: n for name, (_, n) in CASES.items()}
    assert counts[99] == 2
    assert site.rows("FROM rejected_lines") == []


FIRST, REPEATED, NEW_PAGE = edit("2005-01-10", page=1), edit("2015-01-10", page=1), edit("2025-11-20", page=900)


@pytest.fixture
def years(site):
    others = [edit(f"{year}-01-10", editor=2, page=year - 2000) for year in range(2002, 2026)]
    site.put("page_change-1.jsonl", [FIRST, REPEATED, NEW_PAGE, *others, edit("2025-12-09", editor=2, page=901)])
    for day, page in (("2025-12-01", 1), ("2025-12-02", 2), ("2025-12-03", 900)):
        site.put(dump_file(day), [viewed(page, 5), viewed(3, 1)])
    site.run()
    return site


def redone(site, name, event):
    site.put(name, [event])
    report = site.run()
    assert site.problems() == {}
    large = tables.HIDDEN_REVISIONS, tables.EDITS_PER_PAGE, tables.USER_EDITED_PAGES, tables.VIEWS_PER_PAGE
    return [list(map(str, written(report, table))) for table in large]


def test_a_hiding_years_later_rewrites_only_the_partitions_that_it_changes(years):
    assert redone(years, "page_change-2.jsonl", visibility(FIRST, LATER, False)) == [
        ["2005-01-01"],
        ["2005-01-01"],
        ["2005-01-01", "2015-01-01"],
        [],
    ]
    assert redone(years, "page_change-3.jsonl", suppression(NEW_PAGE, LATER)) == [["2025-11-01"]] * 3 + [["2025-12-03"]]
    assert redone(years, "page_change-4.jsonl", visibility(REPEATED, LATER, False))[2:] == [["2015-01-01"], [DAY]]
    assert stored(years, 1) == ({}, {}, {}, [])
    assert stored(years, 2)[1] == {"12-01": 1, "12-02": 6, "12-03": 1}


def test_a_suppression_is_one_row_and_writes_no_month_without_the_page(site):
    site.settings["editors"] = {"names": True}
    edits = [titled(edit(f"{year}-01-10", page=page), "Title") for year in range(2020, 2026) for page in (1, year)]
    site.put("page_change-1.jsonl", edits)
    site.run()
    for n, (page, months) in enumerate({900: set(), 2021: {date(2021, 1, 1)}}.items(), 1):
        site.put(f"page_change-2{n}.jsonl", [suppression(edit(DAY, page=page), LATER)])
        report = site.run()
        for table in (tables.HIDDEN_REVISIONS, tables.PAGE_TITLES, tables.EDITS_PER_PAGE):
            assert set(written(report, table)) - {date(2025, 12, 1)} == months
        assert len(site.rows("FROM suppressed_pages")) == n
    assert site.rows("SELECT page_id FROM page_titles WHERE year(dt) = 2021") == [(1,)]


@pytest.mark.thorough
@pytest.mark.parametrize("obstacle", ["too many pages", "a run in between"])
def test_without_a_note_of_the_changed_pages_all_later_days_are_made_whole(years, monkeypatch, obstacle):
    years.put("page_change-2.jsonl", [suppression(REPEATED, LATER)])
    if obstacle == "too many pages":
        monkeypatch.setattr(by_key, "MOST_KEYS", 0)
    else:
        with years.open() as (_, catalog):
            years.run(
                selection=frozenset(catalog.tables.keys() - catalog.with_descendants([tables.VIEWS_PER_PAGE.key]))
            )
    assert written(years.run(), tables.VIEWS_PER_PAGE) == [date(2025, 12, day) for day in (1, 2, 3)]
    assert stored(years, 1)[:2] == ({"11-20": 1}, {"12-03": 5})


@pytest.mark.thorough
def test_a_file_that_an_earlier_release_read_is_a_warning_until_it_is_back(tmp_path):
    site, event = Site(tmp_path), edit(DAY)
    file = site.put("page_change.jsonl", [event])
    site.run()
    file.unlink()
    with site.open() as (home, _):
        (record,) = home.ledger.files().values()
        with home.ledger.transaction() as connection:
            ledger.put_files(connection, [replace(record, rules=OF_EARLIER_RELEASE + "other rules")])
    assert "hidden editors in page_changes" in site.problems()
    site.run()
    assert "read page_change.jsonl without looking" in site.problems()["hidden editors in page_changes"]
    site.put("page_change.jsonl", [event])
    site.run()
    assert site.problems() == {}
