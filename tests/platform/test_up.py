"""`fr-assets up`, with its sensors, and Dagster's UI in a real browser."""

import re
from contextlib import suppress

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.editors.files import edit
from tests.events import banner, banner_file
from tests.platform.dagster_view import open_instance
from tests.platform.logs import lines_of
from tests.platform.services import PATIENCE_SECONDS, eventually, running_up
from tests.servers import UnavailableError, chromium, unavailable
from tests.site import Site

# All on one worker, which then starts the services once.
pytestmark = [pytest.mark.xdist_group("up"), pytest.mark.thorough]


@pytest.fixture(scope="module")
def up(tmp_path_factory, mysql, cassandra):
    site = Site(tmp_path_factory.mktemp("up"), mysql_url=mysql.new_database(), cassandra_url=cassandra.new_keyspace())
    site.settings |= {"settle_seconds": 0.5, "sensor_seconds": 2, "retry_seconds": 1}
    site.run()
    with running_up(site):
        yield site


@pytest.fixture
def page():
    try:
        program = chromium()
    except UnavailableError as error:
        unavailable(str(error))
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program).new_page(viewport={"width": 1600, "height": 1000})
        page.set_default_timeout(60_000)
        yield page


def test_the_sensor_loads_a_new_file_and_a_late_one(up):
    def by_day():
        rows = up.rows("SELECT DATE(timestamp), SUM(count) FROM bannerimpressions GROUP BY 1", "pgehres")
        return {str(day): count for day, count in rows}

    up.put(banner_file(), [banner(), banner("2025-11-03T00:00:00Z")])
    up.put("page_change-1.jsonl", lines_of("page_change-1.jsonl", 0))
    eventually(by_day, {"2025-12-02": 10, "2025-11-03": 10})
    up.put(banner_file("20251202-003000"), [banner("2025-11-03T09:00:00Z")] * 2)
    up.put("pageviews-20251202-user", lines_of("pageviews-20251202-user", 0))
    eventually(by_day, {"2025-12-02": 10, "2025-11-03": 30})
    eventually(lambda: bool(up.rows("FROM pageviews_per_editor_monthly")), True)


def text_of(page, address, once_it_has):
    """The text of a page, which is loaded again and again until it matches."""

    def matches():
        page.goto(address)
        with suppress(AssertionError):
            expect(page.locator("body")).to_contain_text(
                re.compile(once_it_has, re.DOTALL), timeout=8000, use_inner_text=True
            )
            return True
        return page.inner_text("body")

    eventually(matches, True)
    return page.inner_text("body")


def test_the_ui_and_data_health_show_a_backfill_an_outage_and_the_recovery(up, page, mysql, cassandra):
    cells, served = f"{up.dagster}/assets/pgehres/bannerimpressions", f"{up.dagster}/assets/cassandra/edits_per_editor"
    health = f"{up.pages}/data-health"
    up.put(banner_file("20251005-000000"), [banner("2025-10-04T00:00:00Z")])
    up.put("page_change-2.jsonl", [edit("2025-10-04")])
    # The partitions have grown to October, with no restart.
    assert "2025-10-01" in text_of(page, f"{cells}?view=partitions&partition=2025-10-04", r"2025-10-01.*row_count\s+1")
    eventually(lambda: up.problems("not_behind"), {})

    page.goto(f"{up.dagster}/assets/banner_events")
    expect(page.get_by_text("The UTC day of the event.")).to_be_visible(timeout=PATIENCE_SECONDS * 1000)
    page.get_by_role("button", name=re.compile("Materialize")).first.click()
    field = page.get_by_role("dialog").get_by_role("textbox").first
    field.fill("[2025-10-03...2025-10-05]")
    field.blur()
    page.get_by_role("button", name=re.compile("Launch")).click()
    with open_instance(up) as instance:
        eventually(lambda: [each.status.name for each in instance.get_backfills()], ["COMPLETED_SUCCESS"])
        assert not [run for run in instance.get_runs() if run.is_failure]
    text_of(page, f"{up.dagster}/assets/banner_events?view=partitions&partition=2025-10-03", "0 rows: no file")

    with mysql.outage(), cassandra.outage():
        up.put(banner_file("20251005-001500"), [banner("2025-10-05T00:00:00Z")])
        up.put("page_change-3.jsonl", [edit("2025-10-05")])
        for address in (cells, served):
            text_of(page, f"{address}?view=partitions", r"Failed \(1\)")
        text_of(page, f"{cells}?view=checks", r"not_behind\s+Failed")
        text_of(page, f"{up.dagster}/assets/banner_events?view=checks", r"not_behind\s+Succeeded")
        assert "Needs a look: 2 errors" in text_of(
            page, health, r"Cannot connect to MySQL.*Cassandra cannot be reached"
        )

    for address in (cells, served):
        text_of(page, f"{address}?view=partitions", r"Failed \(0\)")
        text_of(page, f"{address}?view=checks", r"not_behind\s+Succeeded")
    page.goto(health)
    assert not re.search("error|MySQL|Cassandra", page.inner_text("body"))
    assert up.rows("SELECT count FROM bannerimpressions WHERE DATE(timestamp) = '2025-10-05'", "pgehres") == [(10,)]
