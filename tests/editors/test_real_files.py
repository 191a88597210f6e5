"""Wikimedia's own events, dumps and list of wikis. Expected values are read off the files."""

from datetime import datetime

from tests.editors.files import dump_file, edit, viewed
from tests.site import Site, problems, real_logs


def real(name):
    return (real_logs("editors") / name).read_bytes()


def test_real_events_give_the_right_rows_in_cassandra(tmp_path, cassandra, cassandra_url):
    site = Site(tmp_path, cassandra_url=cassandra_url)
    site.put("page_change.jsonl", real("page_change.jsonl"))
    pages = [(60683518, "wikidata"), (200412070, "commons.wikimedia"), (135135298, "wikidata")]
    pages += [(6733701, "pt.wikipedia"), (6998844, "fr.wikipedia")]
    for day, base in (("2026-09-26", 10), ("2026-09-27", 100)):
        site.put(dump_file(day), [viewed(page, base + n, project) for n, (page, project) in enumerate(pages)])
    [events, *_] = site.run().loaded
    assert (events.consumed, events.ignored, events.invalid) == (5, {"not an edit": 1}, {})

    def rows(columns, table):
        return sorted(
            map(tuple, cassandra.execute(f"SELECT {columns} FROM {cassandra_url.rpartition('/')[2]}.{table}"))
        )

    day, month = datetime(2026, 9, 27), datetime(2026, 9, 1)
    assert rows("user_central_id, day, page_type, edit_count", "edits_per_editor") == [
        (1001, datetime(2026, 6, 22), "content", 1),
        (1005, day, "non_content", 1),
        (1007, day, "content", 2),
        (1009, day, "content", 1),
    ]
    assert rows("granularity, dt, user_central_id, view_count", "pageviews_per_editor") == [
        ("daily", datetime(2026, 9, 26), 1001, 10),
        *(("daily", day, *each) for each in [(1001, 100), (1005, 101), (1007, 102), (1009, 103)]),
        *(("monthly", month, *each) for each in [(1001, 110), (1005, 101), (1007, 102), (1009, 103)]),
    ]
    columns = "user_central_id, dt, wiki_id, page_id, rank, top_k, view_count"
    assert rows(columns, "pageviews_top_pages_per_editor_monthly") == [
        (1001, month, "wikidatawiki", 60683518, 1, 10, 110),
        (1005, month, "commonswiki", 200412070, 1, 10, 101),
        (1007, month, "wikidatawiki", 135135298, 1, 10, 102),
        (1009, month, "ptwiki", 6733701, 1, 10, 103),
    ]


def test_real_dumps_and_the_real_list_of_wikis(site):
    site.put("wikis.tsv", real("wikis.tsv"))
    site.put("pageviews-20251202-user", real("pageview_complete_daily.txt"))
    site.put("pageviews-20251203-user", real("pageview_complete_monthly.txt"))
    site.put("pageviews-20140101-user", real("pageview_complete_five_fields.txt"))
    site.put("2024-08.enwiki.all-time.tsv", real("mediawiki_history_70col.tsv"))
    odd_wikis = [edit("2025-12-01", wiki=wiki) for wiki in ("be_x_oldwiki", "labswiki", "sourceswiki")]
    site.put("page_change.jsonl", [edit("2025-12-01", page=207485), edit("2025-12-01", page=2166), *odd_wikis])
    report = site.run()

    for cause in ("monthly dump", "no page ids", "70 columns"):
        assert cause in problems(report)["no_file_refused"]
    assert site.rows("SELECT count(*) FROM wikis") == [(1031,)]
    assert site.rows("FROM rejected_lines") == []
    assert site.rows("SELECT page_id, view_count FROM pageviews_per_editor_per_page ORDER BY 1") == [
        (2166, 2 + 1 + 4 + 3),
        (207485, 225 + 152),
    ]
    projects = site.rows("SELECT project FROM wiki_projects ORDER BY wiki_id")
    assert projects == [("be-tarask.wikipedia",), ("en.wikipedia",), ("wikitech.wikimedia",), ("wikisource",)]
