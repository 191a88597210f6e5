"""The page /editor from each serving store: its links and totals, and its names and titles while those are on."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from tests.editors.files import dump_file, edit, history, suppression, titled, viewed, visibility
from tests.reports.conftest import browser, serving  # noqa: F401
from tests.reports.reading import downloaded, table, words
from tests.reports.test_browser import assert_charts_drawn, column, figure, visit
from tests.site import Site

LATER = "2025-12-09T00:00:00"
MARKUP = '=<b>"Tom" & Jerry</b>'
NAMES_AND_TITLES = ("Émile", "Zola", "Moved", "Mount", "Secret")


def fill(site):
    hidden = titled(edit("2025-12-01", 3, 13, user_text="Secret name"), "Mount_Public")
    suppressed = titled(edit("2025-11-02", 1, 14, user_text="Old name"), "Secret_title")
    rows = [
        history("2011-01-01", editor=1, page=12, name="Old name", title="Émile_Zola", namespace_now=1),
        history(
            "2011-01-01", editor=4, page=15, name="Taken over", title="Secret", page_deleted="true", suppressed="true"
        ),
        history("2011-01-02", editor=6, page=16, name="ßeta"),
    ]
    site.put("2025-10.enwiki.2011.tsv", rows)
    events = [
        titled(edit("2025-11-01", 1, 10, user_text="Old name"), "First_title"),
        titled(edit("2025-12-01", 1, 11, "wikidatawiki", domain="www.wikidata.org", user_text="Émile Z"), MARKUP),
        titled(edit("2025-12-02", None, 10, kind="move"), "Moved_page"),
        edit("2025-12-02", 5, 17, user_text="Taken over"),
        edit("2025-12-02", 8, 17, user_text="1984"),
        edit("2025-11-03", 1, 18, "unknownwiki"),
        *(hidden, visibility(hidden, LATER, False), suppressed, suppression(suppressed, LATER)),
    ]
    site.put("page_change.jsonl", events)
    views = [viewed(10, 9000), viewed(11, 300, "wikidata"), viewed(12, 21), viewed(14, 70), viewed(15, 1)]
    site.put(dump_file("2025-12-03"), views)
    site.run()
    return site


@pytest.fixture(scope="module", params=[pytest.param("sqlite", marks=pytest.mark.thorough), "cassandra"])
def named(request, tmp_path_factory):
    url = request.getfixturevalue("cassandra").new_keyspace() if request.param == "cassandra" else None
    return fill(Site(tmp_path_factory.mktemp("home"), cassandra_url=url, editors={"names": True}))


@pytest.fixture(scope="module")
def client(named):
    with serving(named) as client:
        yield client


def test_by_default_it_has_exact_totals_and_links_and_no_names(named, browser):  # noqa: F811
    plain = Site(named.folder, cassandra_url=named.settings["cassandra_url"])
    with serving(plain) as client, visit(browser, client.base_url, width=360) as tab:
        tab.goto("editor?id=1")
        assert_charts_drawn(tab)
        expect(figure(tab, "Views")).to_have_text("9,321")
        assert tab.eval_on_selector_all("#top-pages td a", "links => links.map(link => link.href)") == [
            "https://en.wikipedia.org/?curid=10",
            "https://www.wikidata.org/?curid=11",
            "https://en.wikipedia.org/?curid=12",
        ]
        assert "meta=globaluserinfo" in tab.get_by_role("link", name="Find your id").get_attribute("href")
        assert not re.search("|".join(NAMES_AND_TITLES), tab.content())
        assert "must be a whole number" in words(client, "editor", 400, id="Émile Z")
        assert "Find your id" in words(client, "editor", id=404)
        assert "Find your id" in words(client, "editor", 400, id="Émile Z")
        assert re.search(r"unfinished for Dec\w* 2025 \(1 of 31 days\)", words(client, "editor", id=1))
        unread = words(client, "editor", id=5)
        assert "No views of this editor" in unread
        assert not re.search("over 0 days|dumps|unfinished", unread)


def test_an_editor_enters_their_name_and_sees_their_titles(client, browser):  # noqa: F811
    with visit(browser, client.base_url, width=360) as tab:
        tab.goto("editor?id=5")
        tab.get_by_label("User name or id").fill("émile_Z")
        tab.get_by_role("button", name="Apply").click()
        expect(figure(tab, "Views")).to_have_text("9,321")
        expect(tab.locator(".figures")).to_contain_text("by Émile Z, editor 1")
        assert column(tab, "top-pages", 2) == ["Moved page", MARKUP, "Talk:Émile Zola"]
        assert tab.get_by_role("link", name="Moved page").get_attribute("href") == "https://en.wikipedia.org/?curid=10"
        assert tab.evaluate("document.documentElement.scrollWidth") <= 360


def test_names_match_as_in_mediawiki_and_only_the_latest_visible_one_does(client):
    for name in ("Émile Z", " émile__Z_", "User:Émile Z", "E\N{COMBINING ACUTE ACCENT}mile Z"):
        assert "by Émile Z, editor 1" in words(client, "editor", id=name, to="2011-12-31")
    for name, editor in {"taken over": 5, "ßeta": 6, "user:1984": 8}.items():
        assert f"editor {editor} " in words(client, "editor", id=name)
    for name in ("Émile z", "Old name", "Secret name", "_", "' OR 1=1 --", "a\0"):
        assert re.search("(?s)No editor named.*Find your id", words(client, "editor", 400, id=name))


def test_what_is_hidden_or_suppressed_has_no_name_or_title(named, client):
    assert table(client, "editor", "top-pages", id=4)[0][1:4] == ["\N{EN DASH}", "enwiki", "15"]
    assert "Secret" not in str(named.rows("FROM editor_names") + named.rows("FROM page_titles"))
    assert downloaded(client, "editor/top-pages", id="Émile Z")[1][1] == f"'{MARKUP}"


def test_the_api_has_no_names_even_while_they_are_on(client):
    answer = client.get("/metrics/pageviews/v3/top_pages_per_editor/1/monthly/20251201/20251231")
    assert len(answer.json()["items"]) == 3
    assert not re.search("|".join(NAMES_AND_TITLES), answer.text)


def test_a_suppression_takes_every_title_of_the_page_whoever_gave_it(site):
    site.settings["editors"] = {"names": True}
    moved = titled(edit("2025-12-01", 99, 10, kind="move", is_temp=True), "Secret 1")
    created = titled(edit("2025-10-01", 98, 500, kind="create", is_temp=True), "Secret 2")
    site.put("page_change-1.jsonl", [titled(edit("2025-11-01", 7, 10), "Earlier"), moved, created])
    site.put("2025-08.enwiki.2020.tsv", [history("2020-01-01", page=n, title=f"Page {n}") for n in (1, 2, 3, 4)])
    site.run()
    assert len(site.rows("FROM page_titles")) == 7
    site.put("page_change-2.jsonl", [suppression(moved, LATER), suppression(created, LATER)])
    gone = {"page_deleted": "true", "suppressed": "true", "title": "Secret 3"}
    rows = [
        history("2021-01-01", page=1, editor="", hidden_parts="text,comment,user", **gone),
        history("2021-01-01", page=2, editor=5, temporary="true", hidden_parts="text", **gone),
        history("2021-01-01", page=3, editor=6, hidden_parts="text", **gone),
    ]
    site.put("2025-09.enwiki.2021.tsv", rows)
    site.put("2025-10.enwiki.2022.tsv", [history("2022-01-01", page=3, title="Restored")])
    site.run()
    assert site.rows("SELECT page_id, page_title FROM page_titles ORDER BY 1") == [(3, "Restored"), (4, "Page 4")]
    counts = dict(site.rows("SELECT user_central_id, sum(edit_count) FROM edits_per_editor GROUP BY 1"))
    assert counts == {1: 5, 6: 1}


def switched(site, on, **request):
    site.settings["editors"] = {"names": on}
    return [each.filename for each in site.run(**request).loaded]


def test_switching_off_reads_no_file_and_switching_on_reads_all_that_lack_names(site):
    site.put("page_change-1.jsonl", [edit("2025-12-01", 7, user_text="Alice")])
    switched(site, True)
    new = site.put("page_change-2.jsonl", [edit("2025-12-02", 8, user_text="Bob")])
    assert switched(site, False, paths=(new,)) == [new.name]
    assert switched(site, True) == ["page_change-1.jsonl", new.name]
    assert site.rows("SELECT user_name FROM editor_names ORDER BY 1") == [("Alice",), ("Bob",)]
    assert switched(site, False) == []
    assert site.rows("FROM name_reports") == []


@pytest.mark.thorough
def test_names_are_stored_only_while_the_setting_is_on_even_if_their_files_are_gone(site, tmp_path):
    def stored_names(on):
        switched(site, on)
        return {file.parts[-3] for file in (site.folder / "lake").glob("*/*/*.parquet")} & tables

    tables = {"name_reports", "editor_names", "page_titles"}
    fill(site)
    assert stored_names(False) == set()
    assert stored_names(True) == tables
    gone = shutil.move(site.inbox / "2025-10.enwiki.2011.tsv", tmp_path)
    assert stored_names(False) == set()
    assert site.problems().keys() == {"wiki_projects"}
    assert stored_names(True) == tables
    assert site.problems().keys() == {"wiki_projects", "lost files of edit_history"}
    shutil.move(gone, site.inbox)
    site.run()
    assert site.problems().keys() == {"wiki_projects"}
    assert site.rows("SELECT user_name FROM editor_names WHERE user_central_id = 6") == [("ßeta",)]
