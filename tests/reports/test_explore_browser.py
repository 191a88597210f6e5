"""Explore in Chromium: by mouse, by keyboard, with Back, and on a phone."""

import csv

import pytest
from playwright.sync_api import expect

from tests.reports.activity import ODD_NAME, activity_site, events
from tests.reports.conftest import serving
from tests.reports.test_browser import assert_charts_drawn, column, figure, visit

DAY = "explore?measure=logged_requests&from=2025-12-02&to=2025-12-02"


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with serving(activity_site(tmp_path_factory.mktemp("explore"))) as client:
        yield client.base_url


def logged(test=lambda event: True, day="2025-12-02"):
    return str(sum(f"{event['at']:%F}" == day and test(event) for _, event in events()))


def test_filter_split_compare_download_and_go_back(browser, address):
    with visit(browser, address) as tab:
        tab.goto(DAY)
        total = figure(tab, "Logged requests")
        expect(total).to_have_text(logged())
        tab.get_by_label("Add a filter").select_option("country")
        tab.get_by_label("United Kingdom (GB)").check()
        tab.get_by_label("Germany (DE)").check()
        tab.get_by_role("button", name="Apply").click()
        chosen = logged(lambda event: event["country"] in ("GB", "DE"))
        expect(total).to_have_text(chosen)

        tab.locator("#facet-country").click()
        tab.get_by_label("Exclude what is chosen").check()
        tab.get_by_role("button", name="Apply").click()
        expect(total).to_have_text(logged(lambda event: event["country"] not in ("GB", "DE")))
        tab.go_back()
        expect(total).to_have_text(chosen)
        expect(tab.get_by_label("Exclude what is chosen")).not_to_be_checked()
        expect(tab.get_by_label("Germany (DE)")).to_be_checked()

        tab.locator("#filter-split").select_option("campaign")
        expect(tab.locator("#totals h2")).to_have_text("Logged requests by campaign")
        tab.get_by_label("Compare with").select_option("day")
        expect(figure(tab, "Earlier")).to_have_text(
            logged(lambda event: event["country"] in ("GB", "DE"), "2025-12-01")
        )
        assert_charts_drawn(tab)
        assert tab.locator("#over-time path[stroke-dasharray]").count() == 4
        with tab.expect_download() as download:
            tab.locator("#totals .download").click()
        rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
        assert [row["logged_requests"] for row in rows] == column(tab, "totals", 2)

        tab.locator("#totals").get_by_role("link", name=ODD_NAME).click()
        expect(total).to_have_text(
            logged(lambda event: event["country"] in ("GB", "DE") and event["campaign"] == ODD_NAME)
        )
        tab.get_by_label("Remove the filter Country").click()
        expect(total).to_have_text(logged(lambda event: event["campaign"] == ODD_NAME))
        tab.goto(tab.get_by_role("link", name="Link to this view").get_attribute("href"))
        expect(total).to_have_text(logged(lambda event: event["campaign"] == ODD_NAME))


@pytest.mark.thorough
def test_the_keyboard_alone_adds_a_filter_and_keeps_its_place(browser, address):
    with visit(browser, address) as tab:
        tab.goto(DAY)
        tab.get_by_label("Add a filter").focus()
        tab.keyboard.type("Logged")
        tab.keyboard.press("Enter")
        expect(tab.locator("#facet-logged_in")).to_be_visible()
        expect(tab.get_by_label("Add a filter")).to_be_focused()
        for key in ("Tab", "Tab", "Tab", "Tab", "Space"):
            tab.keyboard.press(key)
        value = tab.evaluate("document.activeElement.value")
        expect(tab.locator(".pending")).to_be_visible()
        tab.keyboard.press("Enter")
        expect(figure(tab, "Logged requests")).to_have_text(logged(lambda event: event["logged_in"] == value))
        expect(tab.locator("#facet-logged_in")).to_be_focused()
        expect(tab.locator(".pending")).to_be_hidden()


def test_a_long_list_can_be_searched_and_every_view_fits_a_phone(browser, address):
    views = (
        "split=campaign&then=banner.colour&compare=week&filter=campaign",
        "split=campaign&every=none",
        "every=month",
    )
    with visit(browser, address, width=360) as tab:
        for view in views:
            tab.goto(f"{DAY}&{view}")
            assert_charts_drawn(tab)
            assert tab.evaluate("document.documentElement.scrollWidth") <= 360, view
        tab.goto(f"{DAY}&filter=country")
        tab.get_by_label("Find in the list").fill("united")
        expect(tab.locator(".values label:visible")).to_have_text(["United States (US)", "United Kingdom (GB)"])
