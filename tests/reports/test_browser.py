"""The pages in Chromium."""

import re
from contextlib import contextmanager
from datetime import date, timedelta
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.events import banner, banner_file
from tests.reports.conftest import serving
from tests.reports.logs import ADDRESS, BOLD, LONG_NAMES, MARKUP, MARKUP_AGENT, SECRET
from tests.reports.pages import PAGES, PUBLIC
from tests.reports.test_commands import run
from tests.traffic.logs import line

expect.set_options(timeout=30_000)


@contextmanager
def visit(browser, site, width=1280):
    """A tab that fails on any message, dialog, failed request or request to another place. Its zone is not UTC."""
    site, problems = str(site).rstrip("/") + "/", []
    with browser.new_context(
        base_url=site, viewport={"width": width, "height": 900}, timezone_id="America/Lima"
    ) as own:
        tab = own.new_page()
        for event in ("console", "pageerror", "dialog"):
            tab.on(event, lambda problem: problems.append(str(problem)))
        tab.on("request", lambda request: request.url.startswith(site) or problems.append(request.url))
        tab.on("response", lambda reply: reply.status < 400 or problems.append(reply.url))
        yield tab
    assert problems == []


def assert_charts_drawn(tab):
    expect(tab.locator(".chart:not(.drawn)")).to_have_count(0)
    seen = """.role-mark:not([class*="voronoi"]) path:not([opacity="0"])"""
    marks = f"charts => charts.map(chart => [...chart.querySelectorAll('{seen}')].map(e => e.getBBox().width))"
    widths = tab.eval_on_selector_all(".chart", marks)
    assert widths, tab.url
    assert all(max(each, default=0) > 2 for each in widths), tab.url


def figure(tab, label):
    return tab.locator(f".figures dt:text-is('{label}') + dd")


def column(tab, section, number=1):
    return tab.locator(f"#{section} td:nth-child({number})").all_inner_texts()


def test_the_demo_fills_every_page_and_fits_a_phone(browser, demo):
    with serving(demo) as client, visit(browser, client.base_url, width=360) as tab:
        empty, said = [], ""
        for page in PAGES:
            tab.goto(page.name)
            assert_charts_drawn(tab)
            assert tab.evaluate("document.documentElement.scrollWidth") <= 360, page.name
            assert tab.locator("section").count() == len(page.sections)
            empty += tab.eval_on_selector_all("section:has(.nothing)", "all => all.map(each => each.id)")
            said += " ".join(tab.locator(".notice").all_inner_texts())
    assert set(empty) <= {"refused"}
    assert "_match brings more gifts than the control" in said
    assert "lost by cp3002" in said


@pytest.mark.thorough
def test_a_single_hour_shows_in_its_charts(browser, site):
    site.put(banner_file(), [banner()])
    site.run()
    with serving(site) as client, visit(browser, client.base_url) as tab:
        tab.goto("campaigns")
        assert_charts_drawn(tab)


def test_filters_links_and_downloads(browser, client):
    with visit(browser, client.base_url) as tab:
        tab.goto("campaigns")
        tab.select_option("[name=campaign]", "C1")
        expect(figure(tab, "Impressions")).to_have_text("2,000")
        tab.wait_for_load_state()
        tab.select_option("[name=banner]", "B_new")
        expect(figure(tab, "Impressions")).to_have_text("1,000")
        tab.wait_for_load_state()
        tab.fill("[name=from]", "2025-12-02")
        tab.get_by_role("button", name="Apply").click()
        expect(figure(tab, "Impressions")).to_have_text("500")
        assert tab.url.endswith("campaigns?campaign=C1&banner=B_new&from=2025-12-02&to=2025-12-02")
        assert tab.locator(".share").evaluate("link => link.href") == tab.url
        assert_charts_drawn(tab)

        with tab.expect_download() as download:
            tab.click("#countries .download")
        assert download.value.path().read_text("utf-8-sig") == "country,impressions,gifts,amount\nDE,500,10,50.00\n"

        tab.click("#banners td a")
        expect(figure(tab, "Impressions")).to_have_text("900")
        tab.goto("banner-test?control=B_new")
        # Another campaign has another control.
        tab.select_option("[name=campaign]", MARKUP)
        expect(figure(tab, "Impressions")).to_have_text("2,200")


@pytest.mark.parametrize("restored", [False, True], ids=["loaded again", "as it was left"])
@pytest.mark.thorough
def test_back_shows_the_filters_of_the_figures(browser, client, restored):
    with visit(browser, client.base_url) as tab:
        tab.goto("campaigns?country=US")
        if restored:
            # Playwright turns the back-forward cache off. So this stays on the page, and sends the cache's event.
            tab.route("**/campaigns?country=DE", lambda route: route.fulfill(status=204))
            tab.select_option("[name=country]", "DE")
            tab.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', {persisted: true}))")
        else:
            tab.select_option("[name=country]", "DE")
            expect(figure(tab, "Impressions")).to_have_text("900")
            tab.go_back()
        expect(figure(tab, "Impressions")).to_have_text("3,300")
        assert_charts_drawn(tab)
        assert tab.input_value("[name=country]") == "US"
        expect(tab.locator(".pending")).to_be_hidden()


@pytest.mark.thorough
def test_keys_in_a_list_wait_for_enter_and_keep_the_focus(browser, client):
    with visit(browser, client.base_url) as tab:
        tab.goto("campaigns")
        asked, country = [], tab.locator("[name=country]")
        tab.on("request", lambda request: request.is_navigation_request() and asked.append(request.url))
        country.focus()
        for key, value in (("ArrowDown", "DE"), ("ArrowDown", "US"), ("g", "DE")):
            tab.keyboard.press(key)
            expect(country).to_have_value(value)
            expect(country).to_be_focused()
        expect(tab.locator(".pending")).to_be_visible()
        tab.keyboard.press("Enter")
        expect(figure(tab, "Impressions")).to_have_text("900")
        expect(country).to_be_focused()
        assert [url.partition("?")[2] for url in asked] == ["country=DE"]


@pytest.mark.thorough
def test_a_table_sorts_by_keyboard(browser, client):
    with visit(browser, client.base_url) as tab:
        tab.goto("campaigns")
        heading = tab.locator("#banners").get_by_role("link", name="Gifts", exact=True)
        heading.focus()
        for way, gifts in (
            ("descending", ["50", "40", "30", "20", "0"]),
            ("ascending", ["0", "20", "30", "40", "50"]),
        ):
            tab.keyboard.press("Enter")
            expect(tab.locator(f"#banners [aria-sort={way}]")).to_have_text("Gifts")
            expect(heading).to_be_focused()
            assert column(tab, "banners", 6) == gifts


@pytest.mark.thorough
def test_the_default_days_reach_neither_another_campaign_nor_its_test(browser, long_client):
    with visit(browser, long_client.base_url) as tab:
        tab.goto("campaigns")
        tab.select_option("[name=campaign]", "Spring")
        expect(figure(tab, "Impressions")).to_have_text("30")
        assert (tab.input_value("[name=from]"), tab.input_value("[name=to]")) == ("2025-03-01", "2025-03-03")
        tab.wait_for_load_state()
        tab.select_option("[name=language]", "en")
        tab.wait_for_url("**/campaigns?campaign=Spring&language=en")
        assert tab.get_attribute("#banners td a", "href") == "banner-test?campaign=Spring&language=en"


def test_a_phone_shows_long_names_apart_and_beside_their_figures(browser, long_client):
    with visit(browser, long_client.base_url, width=360) as tab:
        tab.goto("campaigns?banner=" + LONG_NAMES[0])
        expect(tab.locator(".banner small")).to_have_text(LONG_NAMES[0])
        tab.locator("#banners .scroll").evaluate("table => table.scrollLeft = table.scrollWidth")
        name, last = (tab.locator(f"#banners td:{each}-child").bounding_box() for each in ("first", "last"))
        assert all(0 <= box["x"] < box["x"] + box["width"] <= 360 for box in (name, last))
        assert 0 < last["y"] - name["y"] < 200

        tab.goto("banner-history")
        assert_charts_drawn(tab)
        drawn = [text for text in tab.locator("#closes .chart text").all_text_contents() if "%" not in text]
        assert len(set(drawn)) == len(LONG_NAMES)
        assert all("…" in text for text in drawn)


def test_charts_are_in_utc_and_have_tooltips(browser, client):
    with visit(browser, client.base_url) as tab:
        tab.goto("editor")
        assert_charts_drawn(tab)
        assert tab.locator("#edits .role-axis-label text").first.text_content() == "Nov 27, 2025"
        tab.goto("campaigns?campaign=C1")
        assert_charts_drawn(tab)
        tab.locator("#timeline .chart").first.hover(position={"x": 48, "y": 50})
        expect(tab.locator("#vg-tooltip-element")).to_contain_text(re.compile("2025-12-01 10:00.*1,100"))


def test_charts_leave_missing_days_empty_and_name_the_year(browser, sparse_client):
    with visit(browser, sparse_client.base_url, width=360) as tab:
        tab.goto("traffic-countries")
        assert_charts_drawn(tab)
        chart = tab.locator("#days .chart").first
        first, second, last = (bar.bounding_box()["x"] for bar in chart.locator(".mark-rect.role-mark path").all())
        assert (last - first) / (second - first) == pytest.approx(6, abs=0.1)
        labels = chart.locator(".role-axis-label").first.locator("text[opacity='1']")
        assert labels.first.text_content() == "Dec 28, 2025"
        assert re.fullmatch(r"Jan \d, 2026", labels.last.text_content())
        box, edge = labels.last.bounding_box(), chart.bounding_box()
        assert box["x"] + box["width"] <= edge["x"] + edge["width"] + 1

        tab.goto("traffic")
        assert_charts_drawn(tab)
        assert tab.locator("figcaption").all_inner_texts() == 2 * ["Dec 2025 so far (unfinished)"]
        top = tab.locator("#months .chart").bounding_box()["y"]
        assert [each.bounding_box()["y"] >= top for each in tab.locator("#months .role-legend-label").all()] == 3 * [
            True
        ]
        assert "1,234,567,891" in tab.text_content("#projects .chart")
        assert figure(tab, "Views in Dec 2025 so far").bounding_box()["height"] < 35  # on one line


def test_lines_and_areas_end_where_times_are_missing(browser, site):
    for month in (1, 2, 3, 6, 7, 10):
        site.put(f"projectviews-2025{month:02}15-120000", ["en - 100 0"])
    days = [date(2025, 1, 1) + timedelta(days=n) for n in (*range(30), 40, *range(50, 70))]
    site.put("sampled-1000.tsv.log-20250312", [line(time=f"{day}T12:00:00") for day in days])
    site.run()
    with serving(site) as client, visit(browser, client.base_url) as tab:
        tab.goto("traffic")
        assert_charts_drawn(tab)
        paths = tab.eval_on_selector_all("#projects .mark-line path", "all => all.map(each => each.getAttribute('d'))")
        assert sorted(path.count("L") + 1 for path in paths) == [2, 3]
        tab.goto("traffic-countries?from=2025-01-01&to=2025-12-31")
        assert_charts_drawn(tab)
        assert tab.locator("#days .chart").first.locator(".mark-area path").count() == 3


def test_everything_stays_under_a_sub_path_that_the_proxy_keeps(browser, filled):
    with serving(filled, "/a/reports") as client, visit(browser, f"{client.base_url}/a/reports") as tab:
        tab.goto("traffic-loss/?from=2025-12-01")
        assert_charts_drawn(tab)
        tab.select_option("[name=server]", "cp2")
        expect(figure(tab, "Lost by this server")).to_have_text("50.0%")
        with tab.expect_download() as download:
            tab.click("#servers .download")
        assert download.value.path().read_text("utf-8-sig").splitlines()[1] == "cp2,0.5,3000,6000"
        tab.goto("./")
        expect(tab.locator("h1")).to_have_text("Campaigns")


def test_markup_in_names_shows_as_text(browser, client):
    with visit(browser, client.base_url) as tab:
        tab.goto("campaigns")
        assert MARKUP in tab.locator("#banners td").all_inner_texts()
        tab.goto("banner-test?" + urlencode({"campaign": MARKUP, "control": "=1+1"}))
        assert_charts_drawn(tab)
        assert tab.input_value("[name=campaign]") == MARKUP
        assert BOLD in tab.inner_text(".leading")
        assert BOLD in tab.text_content("#gifts .chart")
        tab.locator("#gifts .mark-symbol path").hover()
        expect(tab.locator("#vg-tooltip-element")).to_contain_text(BOLD)
        assert tab.locator("b, main img").count() == 0
        tab.goto("traffic-clients")
        assert MARKUP_AGENT.split()[0] in tab.locator("#crawlers td").all_inner_texts()


def test_the_static_site_works_from_a_sub_path(browser, filled, tmp_path):
    out = tmp_path / "some" / "where"
    assert "Wrote 14 pages" in run(filled, "report", "--out", out).stdout  # 3 projects by 3 counts, and 5
    for file in [*out.glob("*.html"), *out.glob("csv/*")]:
        text = file.read_text(encoding="utf-8")
        assert [each for each in (ADDRESS, SECRET, "B_cnt", "<form") if each in text] == []
        assert [link for link in re.findall(r'(?:href|src)="([^"]*)"', text) if not (out / link).is_file()] == []

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        with visit(browser, f"http://127.0.0.1:{server.server_port}/some/where") as tab:
            tab.goto("./")
            tab.click(".pills a:text-is('Wiktionary')")
            tab.click(".pills a:text-is('Raw')")
            expect(figure(tab, "Views in Nov 2025")).to_have_text("100")
            tab.click("#coverage th button:text-is('Month')")
            tab.keyboard.press("Enter")
            assert column(tab, "coverage") == ["Oct 2025", "Nov 2025"]
            for page in PUBLIC:
                tab.click(f".tabs a:text-is('{page.title}')")
                expect(tab.locator("h1")).to_have_text(page.title)
                assert_charts_drawn(tab)
        server.shutdown()
