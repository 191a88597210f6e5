"""How long people wait, with a month of logs already loaded or a crowded inbox."""

import gzip
import os
import subprocess
import time
from datetime import timedelta
from pathlib import Path
from statistics import median

import sqlalchemy as sa

from benchmarks.harness import FR_ASSETS, Bench, Timing
from fr_assets.catalog.catalog import Catalog
from fr_assets.graph.refresh import plan
from fr_assets.graph.step import Request
from fr_assets.home import Home
from fr_assets.ingest.samples import DEMO_START, QUARTER_HOUR
from fr_assets.pipelines.fundraising.samples.events import BANNER
from fr_assets.resources.mysql_url import parse_mysql_url
from tests.servers import free_port

FILES_IN_A_MONTH = 30 * 96


def bench_help(bench: Bench) -> None:
    bench.report("`fr-assets --help`", min((bench.fr_assets("--help") for _ in range(5)), key=lambda t: t.seconds))


def bench_month(bench: Bench) -> None:
    lines, home, url = bench.scaled(100), bench.folder(), bench.mariadb.new_database()
    settings = {"inbox": str(home / "logs"), "mysql_url": url}
    BANNER.write(home / "logs", FILES_IN_A_MONTH, lines)
    month = f"{FILES_IN_A_MONTH:,} banner files of {lines:,} lines"
    bench.report(f"First load of a month: {month}", bench.fr_assets("run", home=home, **settings))
    idle = sorted((bench.fr_assets("run", home=home, **settings) for _ in range(3)), key=lambda each: each.seconds)
    bench.report("`run` with nothing new, on that month", idle[1])
    waits = _from_inbox_to_mysql(bench, home, settings)
    bench.report(
        f"A new file until it is in MariaDB, under `up` (median of 5; longest {max(waits):.1f} s)",
        Timing(median(waits)),
    )


def _from_inbox_to_mysql(bench: Bench, home: Path, settings: dict[str, str]) -> list[float]:
    variables = os.environ | {"FR_HOME": str(home)} | {f"FR_{name.upper()}": value for name, value in settings.items()}
    variables.pop("PYTHONDONTWRITEBYTECODE", None)
    engine = sa.create_engine(parse_mysql_url(settings["mysql_url"]), isolation_level="AUTOCOMMIT")
    files = BANNER.write(bench.folder(), 6, 5000, start=DEMO_START + QUARTER_HOUR * FILES_IN_A_MONTH)
    command, waits = [*FR_ASSETS, "up", "--port", str(free_port())], []
    output = (home / "up.log").open("w")
    with (
        output,
        subprocess.Popen(command, env=variables, stdout=output, stderr=output) as up,
        engine.connect() as connection,
    ):
        try:
            for number, file in enumerate(files):
                started, stored = time.perf_counter(), sa.text("SELECT 1 FROM files WHERE filename = :name")
                file.rename(home / "logs" / file.name)
                while not connection.scalar(stored, {"name": file.stem}):
                    if up.poll() is not None or time.perf_counter() - started > 300:
                        raise RuntimeError(f"{file.name} was never loaded:\n{(home / 'up.log').read_text()[-3000:]}")
                    time.sleep(0.1)
                waits.append(time.perf_counter() - started)
                # Lets the run end, and meets the sensor's cycle at another point each time.
                time.sleep(8 + number)
        finally:
            up.terminate()
    return waits[1:]  # the first includes Dagster's start


def bench_backfill(bench: Bench) -> None:
    home, url, lines = bench.folder(), bench.mariadb.new_database(), bench.scaled(1000)
    for day in range(30):
        BANNER.write(home / "inbox", 4, lines, start=DEMO_START + timedelta(days=day))
    bench.fr_assets("run", home=home, mysql_url=url)
    days = ["--from", DEMO_START.date(), "--to", DEMO_START.date() + timedelta(days=29)]
    bench.report(
        f"Backfill of 30 days of {4 * lines:,} lines", bench.fr_assets("backfill", *days, home=home, mysql_url=url)
    )


def bench_crowded_inbox(bench: Bench) -> None:
    count = bench.scaled(50_000)
    with Home(bench.folder()) as home:
        for number in range(count):
            name = (DEMO_START - QUARTER_HOUR * (number % 500_000)).strftime(BANNER.name_format)
            (home.inbox / name.removesuffix(".gz")).touch()
        for state in ("new", "loaded"):
            started = time.perf_counter()
            catalog = Catalog(home.settings, home.folder)
            plan(catalog, home, Request(), [catalog.ingest])
            bench.report(f"A sensor's look at {count:,} {state} files", Timing(time.perf_counter() - started))
            if state == "new":
                bench.report(f"Loading those {count:,} empty files", bench.fr_assets("run", home=home.folder))


def bench_bomb(bench: Bench) -> None:
    for kind, unit in {"one line": b"x", "tiny lines": b"x\n"}.items():
        bomb = bench.folder() / DEMO_START.strftime(BANNER.name_format)
        bomb.write_bytes(gzip.compress(unit * (2**26 // len(unit))) * 16 * bench.scaled(10))
        timing = bench.fr_assets("run", bomb, status=1)
        bench.report(f"Refusing a gzip bomb of {bench.scaled(10)} GiB, {kind}", timing)
