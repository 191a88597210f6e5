"""`fr-assets up`, with its sensors, and Dagster's UI in a real browser."""

import re

import dagster as dg
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.events import banner, banner_file
from tests.platform.logs import lines_of
from tests.platform.services import PATIENCE_SECONDS, eventually, running_up
from tests.servers import UnavailableError, chromium, unavailable
from tests.site import Site

# All on one worker, which then starts the services once.
pytestmark = pytest.mark.xdist_group("up")


@pytest.fixture(scope="module")
def up(tmp_path_factory, mariadb):
    site = Site(tmp_path_factory.mktemp("up"), mysql_url=mariadb.new_database(), settle_seconds=0.5, sensor_seconds=3)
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
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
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


def test_a_backfill_started_in_the_ui_completes(up, page):
    up.put(banner_file("20251005-000000"), [banner("2025-10-04T00:00:00Z")])
    count = "SELECT count(*) FROM banner_events WHERE day = '2025-10-04'"
    eventually(lambda: up.rows(count), [(1,)])
    eventually(lambda: up.status()["stale"], {})
    (piece,) = (up.folder / "lake/banner_events/day=2025-10-04").iterdir()
    piece.unlink()

    page.goto(f"{up.dagster}/assets/banner_events")
    expect(page.get_by_text("The UTC day of the event.")).to_be_visible(timeout=PATIENCE_SECONDS * 1000)
    page.get_by_role("button", name=re.compile("Materialize")).first.click()
    page.get_by_text("Show all partitions").click()
    field = page.get_by_role("dialog").get_by_role("textbox").first
    field.fill("[2025-10-03...2025-10-05]")
    field.blur()
    page.get_by_role("button", name=re.compile("Launch")).click()

    with dg.DagsterInstance.from_config(str(up.folder / "dagster")) as instance:
        eventually(lambda: [each.status.name for each in instance.get_backfills()], ["COMPLETED_SUCCESS"])
        assert not [run for run in instance.get_runs() if run.is_failure]
    assert up.rows(count) == [(1,)]


def test_the_pages_are_served_too(up, page):
    assert page.goto(up.pages).ok
