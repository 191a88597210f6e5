"""A day's views are the same when they are joined one range of pages at a time."""

import random
from datetime import date

import pytest

from fr_assets.graph import sliced
from tests.editors.files import HOURLY_HEADER, dump_file, edit, hourly, viewed

FIRST, SECOND = date(2025, 12, 1), date(2025, 12, 2)


@pytest.mark.parametrize("runs", [1, 2], ids=["both days at once", "day by day"])
def test_slices_give_every_row_once(site, monkeypatch, runs):
    # Four rows fill the usual memory limit.
    monkeypatch.setattr(sliced, "BYTES_PER_ROW", 2**28)
    cuts, slices = [], sliced.SlicedJoin._slices
    monkeypatch.setattr(sliced.SlicedJoin, "_slices", lambda *given: cuts.append(given[-1]) or slices(*given))
    rng, pages = random.Random(1), [*range(1, 30), 2**40]
    pairs = {(editor, page): rng.choice([FIRST, SECOND]) for editor in (1, 2) for page in rng.sample(pages, 25)}
    site.put("page_change.jsonl", [edit(day, *pair) for pair, day in pairs.items()])

    # The dump overrules its day's hourly views also in the slices where it has no page.
    views = {(FIRST, page): page for page in (1, 2, 3)} | {(SECOND, page): 7 for page in pages}
    site.put(dump_file(str(FIRST)), [viewed(page, page) for page in (1, 2, 3)])
    site.put("pageview_hourly-1.csv", [HOURLY_HEADER, *(hourly(str(FIRST), page, 99) for page in pages)])
    if runs == 2:
        site.run()
    site.put("pageview_hourly-2.csv", [HOURLY_HEADER, *(hourly(str(SECOND), page, 7) for page in pages)])
    site.run()

    assert [len(each) > 3 for each in cuts] == [True] * runs
    stored = site.rows("SELECT day, user_central_id, page_id, view_count FROM pageviews_per_editor_per_page")
    assert sorted(stored) == sorted(
        (day, editor, page, count)
        for (day, page), count in views.items()
        for (editor, edited), since in pairs.items()
        if edited == page and since <= day
    )


def test_a_slice_that_fails_writes_nothing(site, monkeypatch):
    site.put("page_change.jsonl", [edit(FIRST, page=page) for page in (1, 2)])
    site.put(dump_file(str(FIRST)), [viewed(page, 1) for page in (1, 2)])
    with monkeypatch.context() as patch:
        patch.setattr(sliced.SlicedJoin, "_bounds", lambda *_: [2, "no_such_column"])
        assert site.run(may_fail=True).failures
    assert site.rows("SELECT page_id FROM pageviews_per_editor_per_page") == []
    site.run()
    assert site.rows("SELECT page_id FROM pageviews_per_editor_per_page ORDER BY 1") == [(1,), (2,)]
