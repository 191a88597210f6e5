"""Late, changed and retracted files correct the serving store, and nothing else is redone."""

import shutil
from datetime import date

import pytest

from fr_assets.pipelines.editors import metrics, tables
from fr_assets.resources.serving import ServingStore
from fr_assets.resources.table import Days
from tests.editors.files import HOURLY_HEADER, dump_file, edit, history, hourly, viewed
from tests.site import Site


@pytest.fixture
def served(tmp_path, serving_url):
    return Site(tmp_path / "home", cassandra_url=serving_url, editors={"top_k": 4})


def stored(site, editor):
    """Edits by day, views by day and by month, and top pages as (month, rank, wiki, page, views)."""
    with site.open() as (home, _):
        asked = home.serving, editor, Days()
        counts = metrics.edits(*asked), metrics.views(*asked), metrics.views(*asked, "monthly")
        top = [(p.month.month, p.rank, p.wiki_id, p.page_id, p.view_count) for p in metrics.top_pages(*asked)]
    return *({f"{day:%m-%d}": count for day, count in each.items()} for each in counts), top


def written(report, table):
    return [each.partition for each in report.written if each.table == table]


def test_a_late_edit_corrects_later_days_and_months_until_it_is_retracted(served):
    served.put("page_change-1.jsonl", [edit("2025-12-02", page=10)])
    for day, views in (("2025-11-28", 1), ("2025-11-30", 10), ("2025-12-01", 100), ("2025-12-02", 1000)):
        served.put(dump_file(day), [viewed(10, views), viewed(11, 2 * views)])
    served.run()
    at_first = ({"12-02": 1}, {"12-02": 1000}, {"12-01": 1000}, [(12, 1, "enwiki", 10, 1000)])
    assert stored(served, 1) == at_first

    served.put("page_change-2.jsonl", [edit("2025-11-30", page=10), edit("2025-11-29", editor=2, page=11)])
    report = served.run()
    assert stored(served, 1) == (
        {"11-30": 1, "12-02": 1},
        {"11-30": 10, "12-01": 100, "12-02": 1000},
        {"11-01": 10, "12-01": 1100},
        [(11, 1, "enwiki", 10, 10), (12, 1, "enwiki", 10, 1100)],
    )
    assert stored(served, 2)[2] == {"11-01": 20, "12-01": 2200}
    assert written(report, tables.VIEWS_PER_PAGE) == [date(2025, 11, 30), date(2025, 12, 1), date(2025, 12, 2)]

    served.run(retract=("page_change-2.jsonl",))
    assert stored(served, 1) == at_first
    assert stored(served, 2) == ({}, {}, {}, [])
    assert served.run().written == []


def test_top_pages_share_ranks_are_cut_by_wiki_then_page_and_are_replaced(served):
    pages = [edit("2025-12-01", page=page) for page in (1, 2, 3, 9, 10)]
    served.put("page_change.jsonl", [*pages, edit("2025-12-01", page=50, wiki="dewiki")])
    views = [viewed(1, 9), viewed(2, 7), viewed(3, 7), viewed(9, 5), viewed(10, 5), viewed(50, 5, "de.wikipedia")]
    served.put(dump_file("2025-12-01"), views)
    served.run()
    best = [(12, 1, "enwiki", 1, 9), (12, 2, "enwiki", 2, 7), (12, 2, "enwiki", 3, 7)]
    assert stored(served, 1)[3] == [*best, (12, 4, "dewiki", 50, 5)]

    served.put(dump_file("2025-12-03"), [viewed(10, 1), viewed(9, 1)])
    served.run()
    assert stored(served, 1)[2:] == ({"12-01": 40}, [*best, (12, 4, "enwiki", 9, 6)])
    assert served.rows("SELECT day FROM pageview_days ORDER BY day") == [(date(2025, 12, 1),), (date(2025, 12, 3),)]


def test_todays_edits_redo_no_earlier_day_and_no_earlier_month(site):
    site.put("2025-12.enwiki.all-time.tsv", [history("2003-05-06"), history("2025-12-01", page=11)])
    site.put(dump_file("2025-12-02"), [viewed(10, 1), viewed(12, 1), viewed(1, 1, "de.wikipedia")])
    site.run()
    today = [edit("2025-12-03"), edit("2025-12-03", page=12), edit("2025-12-03", page=1, wiki="dewiki")]
    site.put("page_change.jsonl", today)
    report = site.run()
    assert written(report, tables.USER_EDITED_PAGES) == [date(2025, 12, 1)]
    assert not [each for each in report.written if each.table.name.startswith("pageview")]
    assert site.rows("SELECT wiki_id, page_id, first_edit_day FROM user_edited_pages ORDER BY ALL") == [
        ("dewiki", 1, date(2025, 12, 3)),
        ("enwiki", 10, date(2003, 5, 6)),
        ("enwiki", 11, date(2025, 12, 1)),
        ("enwiki", 12, date(2025, 12, 3)),
    ]


def test_a_dump_replaces_the_hourly_views_of_its_day_and_the_wiki_list_matches_more(site):
    site.put("page_change.jsonl", [edit("2025-12-01"), edit("2025-12-01", wiki="commonswiki")])
    site.put("pageview_hourly.csv", [HOURLY_HEADER, hourly("2025-12-02", 10, 4)])
    site.run()
    assert stored(site, 1)[1] == {"12-02": 4}
    site.put(dump_file("2025-12-02"), [viewed(10, 20), viewed(10, 300, "commons.wikimedia")])
    site.run()
    assert stored(site, 1)[1] == {"12-02": 20}
    site.put("wikis.tsv", ["database_code\tdomain_name", "commonswiki\tcommons.wikimedia.org"])
    site.run()
    assert stored(site, 1)[1] == {"12-02": 320}


def test_a_period_is_replaced_although_its_write_was_cut_short_or_its_receipt_lost(served, monkeypatch):
    served.put("page_change.jsonl", [edit("2025-12-01", editor=1)])
    served.run()

    # The rows of editor 2 are written, and the run ends before it can say so.
    upsert = ServingStore.upsert
    with monkeypatch.context() as patch:
        patch.setattr(ServingStore, "upsert", lambda *arguments: upsert(*arguments) / 0)
        served.put("page_change.jsonl", [edit("2025-12-01", editor=2)])
        assert served.run(may_fail=True).failures
    assert stored(served, 2)[0] == {"12-01": 1}
    served.put("page_change.jsonl", [edit("2025-12-01", editor=1), edit("2025-12-01", editor=3)])
    served.run()
    assert [stored(served, editor)[0] for editor in (1, 2, 3)] == [{"12-01": 1}, {}, {"12-01": 1}]

    shutil.rmtree(served.folder / "published")
    served.put("page_change.jsonl", [edit("2025-12-02", editor=3)])
    served.run()
    assert [stored(served, editor)[0] for editor in (1, 3)] == [{}, {"12-02": 1}]
