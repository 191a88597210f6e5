"""Views of the Explore page over HTTP, from the plainest to the worst, on very busy days."""

import statistics
from datetime import date, timedelta
from pathlib import Path

from benchmarks.harness import Bench, Timing
from benchmarks.pages import fetch, serving
from fr_assets.catalog.catalog import Catalog
from fr_assets.graph.refresh import refresh
from fr_assets.graph.step import Request, Run
from fr_assets.home import Home
from fr_assets.pipelines.fundraising.activity.tables import BANNER_ACTIVITY_DAILY
from fr_assets.pipelines.fundraising.tables import BANNER_EVENTS
from fr_assets.resources import duck
from fr_assets.resources.change import Change
from fr_assets.resources.sql import sql_beside
from fr_assets.resources.table import Days, Table

sql = sql_beside(__file__)

EVENTS_A_DAY = 20_000_000
DAY, DAY_BEFORE = date(2025, 12, 2), date(2025, 12, 1)
DAYS_IN_ALL = 90

ONE_DAY, MONTHS = f"from={DAY}&to={DAY}", f"from={DAY - timedelta(DAYS_IN_ALL - 1)}&to={DAY}"
FILTERS = "country=AF&country_is=not&device=ipad&device_is=not&banner_has=_lg_&region=R1&region_is=not"
FINEST = f"{ONE_DAY}&every=minute&split=region&then=banner"
VIEWS = {
    "a day by hour": f"{ONE_DAY}&every=hour",
    "a day by hour and banner, against the day before": f"{ONE_DAY}&every=hour&split=banner&compare=day",
    "a day by region and banner": f"{ONE_DAY}&every=none&split=region&then=banner",
    "a day by minute": f"{ONE_DAY}&every=minute",
    "a day by minute and an attribute": f"{ONE_DAY}&every=minute&split=banner.colour",
    "a day by minute, banner and country": f"{ONE_DAY}&every=minute&split=banner&then=country",
    "a day by minute, region and banner": FINEST,
    "a day by minute, region and banner, with four filters and their lists": f"{FINEST}&{FILTERS}",
    "a day by minute, region and banner, against the day before": f"{FINEST}&compare=day",
    "a day by minute, region and banner, with both": f"{FINEST}&{FILTERS}&compare=day",
    "00:01 to 23:58 by hour and region": f"from={DAY}T00:01&to={DAY}T23:58&every=hour&split=region",
    "90 days by day and campaign": f"{MONTHS}&every=day&split=campaign",
    "90 days by week, banner and country, filtered": f"{MONTHS}&every=week&split=banner&then=country&device=desktop",
}


def bench_explore(bench: Bench) -> None:
    folder, events = bench.folder(), bench.scaled(EVENTS_A_DAY)
    add_busy_days(folder, events)
    with serving(folder) as site:
        for title, query in VIEWS.items():
            seconds = statistics.median(fetch(f"{site}/explore?{query}") for _ in range(5))
            bench.report(f"Explore, at {events:,} events a day: {title}", Timing(seconds))


def add_busy_days(folder: Path, events: int) -> None:
    """Two days of events go straight into the lake, and are rolled up as usual. Earlier days are copied roll-ups."""
    (folder / "inbox").mkdir()
    rows = [f"B2526_120216_en6C_{n // 4}_p1_lg_txt_{n % 4},colour {n % 7}" for n in range(240)]
    (folder / "inbox" / "banners.csv").write_text("\n".join(["banner,colour", *rows]))
    with Home(folder) as home, home.lake.writing():
        for day in (DAY_BEFORE, DAY):
            _commit(home, BANNER_EVENTS, sql("busy_day").text, {"day": day, "events": events})
        catalog = Catalog(home.settings, folder)
        selection = catalog.select("banner_activity*,banner_slices*,banner_attribute*")
        refresh(catalog, Run(home, Request(selection=selection)), _raise)
        daily = duck.scan(BANNER_ACTIVITY_DAILY, home.lake.files(BANNER_ACTIVITY_DAILY, Days(DAY, DAY)))
        for back in range(2, DAYS_IN_ALL):
            _commit(
                home,
                BANNER_ACTIVITY_DAILY,
                f"SELECT * REPLACE ($day AS day) FROM ({daily})",
                {"day": DAY - timedelta(back)},
            )


def _commit(home: Home, table: Table, query: str, parameters: dict) -> None:
    with home.lake.staging() as staging, home.duckdb.cursor() as cursor:
        duck.write_partition(cursor, table, query, parameters, staging / "rows", parameters["day"])
        home.lake.commit(Change(pieces=duck.collect(cursor, table, staging / "rows")))


def _raise(error: Exception) -> None:
    raise error
