"""What each kind of file contributes, and which files are refused. One run loads them all."""

import io
import json
import re
from datetime import date

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from fr_assets.resources.ledger_schema import Outcome
from tests.editors.files import HOURLY_HEADER, dump_file, edit, history, hourly, viewed
from tests.site import Site, problems

DAY = "2025-12-02"
HOURLY = {"project": ["en.wikipedia"] * 3, "agent_type": ["user", "user", "spider"], "page_id": [10.0, None, 10.0]}
HOURLY |= {"view_count": [100, 1, 1], "year": [2025] * 3, "month": [12] * 3, "day": [3] * 3}


def parquet(columns):
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file)
    return file.getvalue()


def capture(*events):
    return [":ok", "", *(line for e in events for line in ("event: message", "id: [{}]", f"data: {json.dumps(e)}", ""))]


REFUSED = {
    "2024-08.enwiki.2001.tsv": ([history(DAY, width=70)], "70 columns.*without central ids; download the latest"),
    "2025-02.enwiki.2001.tsv": ([history(DAY, width=74)], "74 columns.*without central ids"),
    "2026-08.enwiki.2002.tsv": (["a,b,c"], "1 tab-separated columns.*download"),
    "2026-08.enwiki.2003.tsv": (f"{history(DAY)}\n{history(DAY)[:60]}".encode(), "middle of line 2"),
    "enwiki-20251201-stub-meta-history1.xml.gz": (["<mediawiki>"], "XML dump.*mediawiki_history"),
    "pageviews-20140101-user": (["aa.wikibooks Title desktop 1 K1"], "no page ids.*pageview_complete"),
    "pageviews-20140102-user": (["ar.wikipedia ! 5 desktop 2 A1^1"], "monthly dump.*pageview_complete"),
    "pageviews-20140103-user": (["<html>", "<h1>404</h1>"], "not a pageview dump"),
    "pageviews-202512-user.bz2": ([viewed(1, 1)], "monthly dump.*pageview_complete"),
    "pageviews-20251202-010000.gz": (["en Title 1 0"], "hourly file.*pageview_complete"),
    "pageviews-20251202-automated.bz2": ([viewed(1, 1)], "views by programs"),
    "page_change-recent.jsonl": ([{"$schema": "/mediawiki/recentchange/1.0.0"}], "another stream"),
    "page_change-cut.sse": (b'event: message\ndata: {"wiki_id": "enw', "middle of line 2"),
    "pageview_hourly-a.csv": (["project,agent_type,page_id,view_count"], "no column named year or month or day"),
    "pageview_hourly-b.csv": ([f"{HOURLY_HEADER},Page ID"], "several columns named page_id"),
    "pageview_hourly-c.csv": (f"{HOURLY_HEADER}\n{hourly(DAY, 10, 1)[:-6]}".encode(), "middle of its last row"),
    "wikis.csv": (b"database_code,domain_name,status\renwiki,en.wikipedia.org,open\r", "carriage return alone"),
    "pageview_hourly-a.parquet": (parquet({"project": ["a"]}), "no column named agent_type"),
    "pageview_hourly-b.parquet": (parquet(HOURLY)[:-20], "damaged, truncated or not Parquet"),
    "pageview_hourly.xlsx": (b"PK", "must be CSV or Parquet"),
}

FILES = {
    "page_change.jsonl": [
        *(edit(DAY, revision=1), edit(DAY, revision=1), edit(DAY, revision=2, kind="move", namespace=1, is_bot=True)),
        *(edit(DAY, kind=kind) for kind in ("delete", "undelete", "visibility_change")),
        *(edit(DAY, is_temp=True), edit(DAY, editor=None), edit(DAY, domain="canary")),
        edit(DAY, page="x"),
        edit(DAY, editor=3, wiki="be_x_oldwiki", domain="be-x-old.wikipedia.org"),
        edit(DAY, editor=3, wiki="wikidatawiki", domain="www.wikidata.org"),
        *(edit(DAY, editor=3, wiki=wiki) for wiki in ("frwiktionary", "zh_yuewiki", "commonswiki")),
    ],
    "mediawiki.page_change.v1.sse": [*capture(edit(DAY, revision=1), edit(DAY, revision=3, kind="create")), "data: ?"],
    "2026-08.enwiki.all-time.tsv.bz2": [
        *(history(DAY, revision=1), history(DAY, revision=1, wiki="dewiki", editor=3)),
        history("2001-01-15", editor=2, revision=4, namespace=100, content="true", bot_by="name,group"),
        history("2001-01-16", editor=2, revision=5, page="", namespace=1),
        *(history(DAY, entity="page"), history(DAY, temporary="true", permanent="false"), history(DAY, editor="")),
        *(history("1970-01-01"), history(DAY, revision=""), "too\tshort"),
    ],
    "2025-11.enwiki.2001.tsv": [history("2001-02-01", width=76, editor=2, revision=6, page=11, bot_by="group")],
    dump_file(DAY): [
        *(viewed(10, 5), viewed(10, 7, access="mobile-web"), viewed(10, 1, title='"A \\"redirect\\""') + " "),
        *(viewed("null", 9), viewed(10, 2, project="xx.wikipedia"), viewed("1.5", 1), viewed(10, -1)),
    ],
    "pageview_hourly-1.csv": [
        *(HOURLY_HEADER, hourly(DAY, 10, 1000), hourly("2025-12-03", 10, 20), hourly("2025-12-03", 10, 3, hour=1)),
        *(hourly(DAY, "\\N", 1), hourly(DAY, 10, 1, agent="automated"), hourly("2025-02-30", 10, 1)),
        *(hourly(DAY, 10, "1.000"), hourly(DAY, 10, 1) + ",more", 'en.wikipedia,"open'),
    ],
    "pageview_hourly-2.csv.gz": [
        *("Views in December;;", ";;", "t.Day;t.Month;t.Year;Page ID;View Count;Project;AGENT_TYPE"),
        *("03;12;2025; 10.0 ;4000;en.wikipedia;User", ";;;;;;"),
    ],
    "pageview_hourly.parquet": parquet(HOURLY),
    "wikis.tsv": ["database_code\tdomain_name\tstatus", "be_x_oldwiki\tbe-tarask.wikipedia.org\topen", "nowiki\t\t"],
}


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("home"))
    for name, lines in (FILES | {name: lines for name, (lines, _) in REFUSED.items()}).items():
        site.put(name, lines)
    return site, site.run()


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_of_the_wrong_kind_is_refused_with_the_remedy(loaded, name):
    site, _ = loaded
    with site.open() as (home, _):
        sighting = home.ledger.seen_paths()[str(site.inbox / name)]
    assert sighting.outcome == Outcome.REFUSED
    assert re.search(REFUSED[name][1], sighting.cause)


def test_every_line_has_its_outcome(loaded):
    no_account = {"temporary account": 1, "editor has no central id": 1}
    assert {each.filename: (each.consumed, each.ignored) for each in loaded[1].loaded} == {
        "page_change.jsonl": (7, {"duplicate": 1, "not an edit": 3, "canary": 1, **no_account}),
        "mediawiki.page_change.v1.sse": (2, {"stream framing": 5}),
        "2026-08.enwiki.all-time.tsv": (4, {"not an edit": 1, **no_account}),
        "2025-11.enwiki.2001.tsv": (1, {}),
        "pageviews-20251202-user": (4, {"no page id": 1}),
        "pageview_hourly-1.csv": (3, {"header": 1, "no page id": 1, "not a person": 1}),
        "pageview_hourly-2.csv": (1, {"above the header": 2, "header": 1, "empty row": 1}),
        "pageview_hourly.parquet": (1, {"no page id": 1, "not a person": 1}),
        "wikis.tsv": (1, {"header": 1}),
    }
    assert loaded[0].rows("SELECT filename, line_number, reason FROM rejected_lines ORDER BY ALL") == [
        ("2026-08.enwiki.all-time.tsv", 8, "event_timestamp is before 2001-01-01"),
        ("2026-08.enwiki.all-time.tsv", 9, "revision_id is missing or not a whole number"),
        ("2026-08.enwiki.all-time.tsv", 10, "neither 76 nor 78 fields"),
        ("mediawiki.page_change.v1.sse", 11, "not a JSON object"),
        ("page_change.jsonl", 10, "page.page_id is missing or not a whole number"),
        ("pageview_hourly-1.csv", 7, "year-month-day is missing or not a usable time"),
        ("pageview_hourly-1.csv", 8, "view count is not a whole number up to a trillion"),
        ("pageview_hourly-1.csv", 9, "more fields than the header"),
        ("pageview_hourly-1.csv", 10, "fewer fields than the header"),
        ("pageviews-20251202-user", 6, "page id is not a whole number or null"),
        ("pageviews-20251202-user", 7, "view count is not a whole number up to a trillion"),
        ("wikis.tsv", 3, "domain_name is missing"),
    ]


def test_an_edit_counts_once_across_files_and_sources_for_the_revisions_editor(loaded):
    assert loaded[0].rows(
        "SELECT day, user_central_id, page_id, is_content_page, is_bot, edit_count "
        "FROM edit_per_editor_per_page_daily WHERE wiki_id = 'enwiki' ORDER BY ALL"
    ) == [
        (date(2001, 1, 15), 2, 10, True, True, 1),
        (date(2001, 1, 16), 2, None, False, False, 1),
        (date(2001, 2, 1), 2, 11, True, True, 1),
        (date(2025, 12, 2), 1, 10, False, True, 1),
        (date(2025, 12, 2), 1, 10, True, False, 2),
    ]


def test_a_day_uses_its_dump_alone_or_else_all_its_hourly_exports(loaded):
    assert loaded[0].rows("FROM pageviews_per_editor_per_page ORDER BY ALL") == [
        (date(2025, 12, day), editor, "enwiki", 10, views)
        for day, views in ((2, 5 + 7 + 1), (3, 20 + 3 + 4000 + 100))
        for editor in (1, 2)
    ]


def test_a_project_comes_from_the_list_else_the_events_else_the_name(loaded):
    site, report = loaded
    assert dict(site.rows("SELECT wiki_id, project FROM wiki_projects")) == {
        "be_x_oldwiki": "be-tarask.wikipedia",
        "wikidatawiki": "wikidata",
        "enwiki": "en.wikipedia",
        "dewiki": "de.wikipedia",
        "frwiktionary": "fr.wiktionary",
        "zh_yuewiki": "zh-yue.wikipedia",
        "commonswiki": None,
    }
    assert "commonswiki" in problems(report)["every_wiki_matched"]
    assert problems(report)["every_project_matched"].endswith(": 2 views of xx.wikipedia match no edited wiki.")
