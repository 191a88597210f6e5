"""Mistakes get a clear answer, empty pages say what to do, and nothing private is served."""

import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest

from fr_assets.pipelines.editors.page import EDITOR, edits, most_active
from fr_assets.pipelines.fundraising.analysis.tables import BANNER_HISTORY
from fr_assets.pipelines.fundraising.pages.comparison import BANNER_TEST
from fr_assets.resources.change import Change
from fr_assets.resources.table import Days
from fr_assets.web.filters import open_view
from fr_assets.web.reader import reading
from tests.events import banner, banner_file
from tests.reports.conftest import serving
from tests.reports.logs import ADDRESS, MARKUP, SECRET
from tests.reports.pages import PAGES
from tests.reports.reading import downloaded, words
from tests.site import Site

DOWNLOADS = [f"{page.name}/{section.name}" for page in PAGES for section in page.sections]


@pytest.mark.parametrize(
    ("page", "filters", "message"),
    [
        ("campaigns", {"from": "2025-02-30"}, "must be a day such as"),
        ("campaigns/banners.csv", {"to": "<b>"}, "not “<b>”"),
        ("campaigns", {"from": "2025-12-02", "to": "2025-12-01"}, "is after"),
        ("campaigns", {"campaign": "x" * 1001}, "longer than 1,000"),
        ("campaigns", {"sort": "banners.nothing"}, "must name a table and a column"),
        ("campaigns", {"all": "nothing"}, "must name a table"),
        ("traffic", {"count": "double"}, "must be one of normalised, corrected, raw"),
        *(("editor", {"id": value}, "must be a whole number") for value in ("0", "-1", "1.5", "²", str(2**63))),
    ],
)
def test_a_wrong_parameter_gets_a_400_page(client, page, filters, message):
    assert message in words(client, page, 400, **filters)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_value_breaks_a_page(client, page):
    odd = [{each.name: "' OR 1=1; --\0$x"} for each in page.filters]
    days = [{"from": "0001-01-01", "to": "9999-12-31"}, {"to": "0001-01-01"}, {"from": "9999-12-31"}]
    for filters in odd + (days if page.period else []):
        assert client.get(f"/{page.name}", params=filters).status_code in (200, 400)


def test_a_filter_without_data_says_so(client):
    assert "Nothing matches these filters" in words(client, "campaigns", campaign="' OR '' = '")
    assert "Nothing matches these filters" in words(client, "banner-test", campaign="Mail")
    assert "Nothing matches these filters" in words(client, "editor", id=404)


@pytest.mark.parametrize(
    ("page", "filters"),
    [
        ("campaigns", {"campaign": "C1", "country": "DE", "from": "2025-12-02", "to": "2025-12-01"}),
        ("campaigns", {"campaign": "C1", "from": "yesterday", "to": "2025-12-01"}),
        ("editor", {"id": "1.5", "from": "2025-12-01"}),
    ],
)
def test_a_wrong_value_leaves_the_form_as_it_was_filled_in(client, page, filters):
    reply = client.get(f"/{page}", params=filters)
    above, _, form = reply.text.partition("<form")
    kept = re.findall(r'<input[^>]* name="(\w+)" value="([^"]*)"', form)
    kept += re.findall(r'(?s)<select[^>]* name="(\w+)".*?value="([^"]*)" selected', form)
    assert (reply.status_code, 'role="alert"' in above, "<table" in form) == (400, True, False)
    assert filters.items() <= set(kept)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_an_unknown_filter_is_named_on_the_page_and_refused_for_a_download(client, page):
    assert "was not applied. This page has no filter “contry”." in words(client, page.name, contry="DE")
    assert "no filter “contry”" in words(client, f"{page.name}/{page.sections[0].name}.csv", 400, contry="DE")


def test_an_unknown_value_is_named_and_gives_no_totals(client):
    for name in ("campaign", "banner", "country", "language"):
        assert f"There is no {name} “nope” in this selection." in words(client, "campaigns", **{name: "nope"})
        found = [
            each for each in DOWNLOADS if each.startswith("campaigns/") and downloaded(client, each, **{name: "nope"})
        ]
        assert found == []
    assert "There is no country “US, DE”" in words(client, "campaigns", country=["US", "DE"])
    assert "There is no" not in words(client, "campaigns", country=["de", "de"], empty="")


def test_an_unknown_address_leads_back_to_the_menu(client):
    reply = client.get("/campaigns/nothing.csv")
    assert (reply.status_code, 'href="../campaigns"' in reply.text) == (404, True)


def test_only_names_of_this_machine_are_answered(client):
    assert client.get("/campaigns", headers={"Host": "localhost:8000"}).status_code == 200
    assert client.get("/campaigns", headers={"Host": "elsewhere.example"}).status_code == 400


def test_nothing_private_is_served(client, filled):
    for address in [page.name for page in PAGES] + [f"{each}.csv" for each in DOWNLOADS]:
        reply = client.get(f"/{address}")
        assert reply.status_code == 200
        assert [each for each in (ADDRESS, SECRET, "donor77", "a" * 16, str(filled.folder)) if each in reply.text] == []


def test_a_private_table_cannot_be_read(filled):
    with filled.open() as (home, _), pytest.raises(ValueError, match="banner_history"):
        reading(home, [BANNER_HISTORY], Days()).__enter__()


def test_a_download_runs_no_formula(client):
    rows = downloaded(client, "campaigns/banners", campaign=MARKUP)
    assert [row[:2] for row in rows] == [["'=1+1", MARKUP], ["<b>März</b>", MARKUP]]


def test_requests_at_once_keep_their_own_filters(client):
    with ThreadPoolExecutor(6) as pool:
        found = pool.map(lambda code: downloaded(client, "campaigns/countries", country=code), 6 * ["US", "DE"])
    assert [row[:2] for rows in found for row in rows] == 6 * [["US", "3300"], ["DE", "900"]]


def test_an_empty_page_names_its_files_and_fills_without_a_restart(site):
    wanted = {"campaigns": "centralnotice-", "banner-test": "donations", "banner-history": "banner_history"}
    wanted |= {"editor": "page_change", "traffic": "projectviews-", "data-health": "centralnotice-"}
    wanted |= {"explore": "centralnotice-", "banner-elements": "banners.csv"}
    with serving(site) as client:
        for page in PAGES:
            text = words(client, page.name)
            assert "Nothing to show yet" in text
            assert wanted.get(page.name, "sampled-1000") in text
        assert "centralnotice-" not in words(client, "traffic")
        assert [each for each in DOWNLOADS if downloaded(client, each)] == []

        site.put(banner_file(), [banner("2025-10-01T00:00:00Z"), banner("2025-11-20T05:00:00Z"), banner()])
        site.run()
        assert client.get("/").headers["location"] == "campaigns"
        assert "Only one banner was shown" in words(client, "banner-test")
        # The last 31 days, by day.
        days = [row[:2] for row in downloaded(client, "campaigns/timeline")]
        assert (days[0], days[1], days[-1]) == (["2025-11-20", "10"], ["2025-11-21", "0"], ["2025-12-02", "10"])


def test_a_damaged_lake_gets_a_503_page_and_the_log_gets_the_cause(filled, tmp_path, caplog):
    copy = Site(shutil.copytree(filled.folder, tmp_path / "copy"))
    next(copy.folder.glob("lake/banner_performance_daily/*/*.parquet")).write_text("no longer Parquet")
    with serving(copy) as client:
        for address in ("banner-test", "banner-test/gifts.csv"):
            assert str(tmp_path) not in words(client, address, 503)
    assert str(tmp_path) in caplog.text


def test_a_control_that_the_selection_lacks_gives_way_to_the_default(site):
    shown = [("A", "US"), ("B", "US"), ("B", "DE"), ("C", "DE")]
    site.put(banner_file(), [banner(banner=name, country=country) for name, country in shown])
    site.run()
    with serving(site) as client:
        text = words(client, "banner-test", control="A", country="DE")
        assert "A was not shown in this selection, so the control is B." in text
        assert "was not shown" not in words(client, "banner-test", control="c", country="DE")


def test_the_banner_test_reads_only_the_days_of_its_campaign(filled):
    with filled.open() as (home, catalog), open_view(home, catalog, BANNER_TEST, {"campaign": MARKUP}) as (view, _):
        assert view.reader.days == Days(date(2025, 12, 1), date(2025, 12, 1))


def test_the_editor_page_lets_the_lake_change_while_it_asks_the_store(filled):
    with (
        filled.open() as (home, catalog),
        ThreadPoolExecutor(1) as pool,
        open_view(home, catalog, EDITOR, {}) as (view, _),
    ):
        assert view.rows(edits)
        pool.submit(home.lake.commit, Change()).result(timeout=30)
        assert most_active(view) == 5
