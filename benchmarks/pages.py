"""Each report page over HTTP, on a month of busy data."""

import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date, datetime, timedelta
from pathlib import Path
from urllib.request import urlopen

from benchmarks.harness import FR_ASSETS, Bench, Timing, environment
from fr_assets.home import Home
from fr_assets.pipelines.fundraising.activity.tables import BANNER_STATUS_DAILY
from fr_assets.pipelines.fundraising.analysis import tables as fundraising
from fr_assets.pipelines.traffic import tables as traffic
from fr_assets.resources import duck
from fr_assets.resources.change import Change
from fr_assets.resources.table import Column, Table

FIRST_DAY, DAYS = date(2026, 1, 1), 31
FILE_EVERY = timedelta(minutes=15)

# The hourly table has 5,000 combinations of banner, country and language in every hour.
ROWS_A_DAY = {
    fundraising.PERFORMANCE_HOURLY: 24 * 5000,
    fundraising.PERFORMANCE_DAILY: 5000,
    BANNER_STATUS_DAILY: 40_000,
    fundraising.EMAIL_LINK_CLICKS: 30_000,
    fundraising.BANNER_OUTCOMES: 3000,
    traffic.COUNTRIES: 20_000,
    traffic.CLIENTS: 50_000,
    traffic.CRAWLERS: 20_000,
    traffic.ORIGINS: 10_000,
    traffic.FILES: 10_000,
    traffic.METHODS: 100,
    traffic.MESSAGE_LOSS: 24 * 150,
}
# How many values a text column has, if not 20.
VARIETY = {
    "country": 200,
    "language": 100,
    "utm_source": 100,
    "browser": 200,
    "agent": 5000,
    "crawler": 500,
    "origin": 10_000,
    "script": 500,
    "server": 150,
}
# Six banners to each of 40 campaigns.
VALUES = {
    "campaign": "'campaign_' || hash(n, 'banner') % 240 // 6",
    "banner": "'banner_' || hash(n, 'banner') % 240",
    "kind": "if(n % 10, 'view', 'save')",
    "source": "if(n % 2, 'external', 'internal')",
    "inherited": "false",
}
ADDRESSES = """
    campaigns campaigns?campaign=campaign_7&country=country_3 campaigns/banners.csv banner-test banner-history
    editor traffic traffic-countries traffic-clients traffic-requests traffic-loss data-health
""".split()


def bench_pages(bench: Bench) -> None:
    """The editor and the monthly trends are the demo's, since neither page grows with a month's traffic."""
    folder = bench.folder()
    bench.fr_assets("demo", home=folder)
    add_busy_month(folder, bench.scale)
    with serving(folder) as site:
        for address in ADDRESSES:
            seconds = statistics.median(fetch(f"{site}/{address}") for _ in range(5))
            bench.report(f"The page `/{address}` on a busy month", Timing(seconds))


@contextmanager
def serving(home: Path) -> Iterator[str]:
    """Yields the address of the home's pages."""
    command = [*FR_ASSETS, "serve", "--port", "0"]
    with subprocess.Popen(command, env=environment(FR_HOME=str(home)), stdout=subprocess.PIPE, text=True) as server:
        try:
            site = server.stdout.readline().split()[-1]
            fetch(f"{site}/static/vega.js")
            yield site
        finally:
            server.terminate()


def add_busy_month(folder: Path, scale: float) -> None:
    """Straight into the tables that the pages read, which takes seconds where loading logs would take an hour."""
    with Home(folder) as home, home.lake.writing(), home.lake.staging() as staging, home.duckdb.cursor() as cursor:
        pieces = []
        for table, rows in ROWS_A_DAY.items():
            duck.write(cursor, table, _made_up(table, max(1, round(rows * scale))), {}, staging / table.name)
            pieces += duck.collect(cursor, table, staging / table.name)
        start = datetime.combine(FIRST_DAY, datetime.min.time())
        examples = {
            each.source: each for each in home.ledger.files(["banner_event_logs", "landing_event_logs"]).values()
        }
        files = [
            replace(example, filename=f"{source}-{slot}.log", stamp=start + slot * FILE_EVERY)
            for source, example in examples.items()
            for slot in range(round(scale * (timedelta(DAYS) // FILE_EVERY)))
        ]
        home.lake.commit(Change(pieces=pieces, files=files))


def _made_up(table: Table, rows_a_day: int) -> str:
    columns = ", ".join(f'{_value(column, rows_a_day)} AS "{column.name}"' for column in table.columns)
    return f"SELECT {columns} FROM range({rows_a_day * DAYS}) AS numbers (n)"


def _value(column: Column, rows_a_day: int) -> str:
    chance, day = f"hash(n, '{column.name}')", f"DATE '{FIRST_DAY}' + (n // {rows_a_day})::INTEGER"
    by_type = {
        "DATE": day,
        "TIMESTAMP": f"{day} + to_hours(({chance} % 24)::INTEGER)",
        "VARCHAR": f"'{column.name}_' || {chance} % {VARIETY.get(column.name, 20)}",
        "BOOLEAN": f"{chance} % 4 = 0",
    }
    return VALUES.get(column.name) or by_type.get(column.type, f"1 + {chance} % 23")


def fetch(address: str) -> float:
    started = time.perf_counter()
    with urlopen(address) as reply:
        reply.read()
    return time.perf_counter() - started
