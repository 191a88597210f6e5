"""Banner and landing events, from files into MariaDB, start-up included."""

import shutil
import sys
import time

from pydantic import SecretStr

from benchmarks.harness import Bench, Timing
from fr_assets.catalog import Catalog
from fr_assets.fundraising.samples import BANNER, LANDING
from fr_assets.graph.refresh import refresh
from fr_assets.graph.step import Request, Run
from fr_assets.home import Home
from fr_assets.samples import DEMO_START, QUARTER_HOUR
from fr_assets.settings import Settings

BARE_LOOP = """
import gzip, json, pathlib, sys
for path in sorted(pathlib.Path(sys.argv[1]).iterdir()):
    with gzip.open(path, "rt", encoding="utf-8") as file:
        for line in file:
            json.loads(line)
"""


def bench_banner(bench: Bench) -> None:
    work = f"{bench.scaled(1_000_000):,} banner events into MariaDB"
    ours = bench.fr_assets("run", bench.days_of(BANNER, 8, 125_000), mysql_url=bench.mariadb.new_database())
    loop = bench.time([sys.executable, "-c", BARE_LOOP, bench.workload(BANNER, 8, 125_000)])
    bench.report(work, ours, "a bare `json.loads` loop, scaled from 1,000,000", Timing(loop.seconds * bench.scale))
    if theirs := bench.peer("fruec-banner", BANNER, 8, 125_000, bench.scaled(1_000_000)):
        bench.report(work, ours, "FRUEC, scaled from 1,000,000", theirs)


def bench_landing(bench: Bench) -> None:
    work, url = f"{bench.scaled(400_000):,} landing events into MariaDB", bench.mariadb.new_database()
    ours = bench.fr_assets("run", bench.days_of(LANDING, 8, 50_000), mysql_url=url)
    bench.report(work, ours, "a bare `LOAD DATA` of the same rows", _bare_load(bench, url.rpartition("/")[2]))
    if theirs := bench.peer("fruec-landing", LANDING, 8, 50_000, bench.scaled(400_000)):
        bench.report(work, ours, "FRUEC, scaled from 400,000", theirs)


def _bare_load(bench: Bench, database: str) -> Timing:
    """The server reads its own dump of both tables into empty ones with the same indexes."""
    server, seconds = bench.mariadb, 0.0
    for table in (f"{database}.landingpageimpression_raw", f"{database}.donatewiki_unique"):
        dump = server.folder / f"{table}.tsv"
        server.execute(f"SELECT * FROM {table} INTO OUTFILE '{dump}'")
        server.execute(f"CREATE TABLE {table}_bare LIKE {table}")
        started = time.perf_counter()
        server.execute(f"LOAD DATA INFILE '{dump}' INTO TABLE {table}_bare CHARACTER SET utf8mb4")
        seconds += time.perf_counter() - started
    return Timing(seconds)


def bench_next_file(bench: Bench) -> None:
    """What the sensor does every 15 minutes: one more file of each kind, with a month of them already loaded."""
    files, folder, url = bench.scaled(30 * 96), bench.folder(), bench.mariadb.new_database()
    inbox = folder / "inbox"
    for workload in (BANNER, LANDING):
        shutil.copytree(bench.workload(workload, files, 500), inbox, dirs_exist_ok=True)
    bench.fr_assets("run", home=folder, mysql_url=url)
    for workload in (BANNER, LANDING):
        workload.write(inbox, 1, 500, start=DEMO_START + files * QUARTER_HOUR)
    settings = Settings(mysql_url=SecretStr(url))
    catalog = Catalog(settings, folder)
    with Home(folder, settings) as home, home.lake.writing():
        for tables in ("*_events,rejected_lines", "pgehres/*"):
            started = time.perf_counter()
            run = Run(home, Request(catalog.select(tables)))
            list(refresh(catalog, run, on_bug=print))
            publishing = Timing(time.perf_counter() - started)
            if run.report.failures:
                raise RuntimeError(run.report.failures)
    bench.report(f"Publishing and checking 2 more files after {2 * files:,}, without start-up", publishing)


def bench_help(bench: Bench) -> None:
    bench.report("`fr-assets --help`", min((bench.fr_assets("--help") for _ in range(5)), key=lambda t: t.seconds))
