"""Banner and landing events, from files into MariaDB, start-up included."""

import sys
import time
from pathlib import Path

from benchmarks.harness import Bench, Timing, median_of
from fr_assets.pipelines.fundraising.samples.events import BANNER, LANDING

PLAIN_SCRIPT = Path(__file__).with_name("_plain_script.py")
# By scale: how many times as long as the plain script a load may take.
BANNER_TARGETS = {1: 3.5, 10: 2}


def bench_banner(bench: Bench) -> None:
    # A shared host changes its speed from one run to the next, so the two take turns.
    logs, rounds = bench.days_of(BANNER, 8, 125_000), 5 if bench.scale == 1 else 3
    runs, plain = [], []
    for _ in range(rounds):
        runs.append(bench.fr_assets("run", logs, mysql_url=bench.mariadb.new_database()))
        plain.append(_plain_script(bench, logs))
    work, ours = f"{bench.scaled(1_000_000):,} banner events into MariaDB (median of {rounds})", median_of(runs)
    bench.report_ratio(work, ours, "a plain script", median_of(plain), BANNER_TARGETS.get(bench.scale))
    if theirs := bench.peer("fruec-banner", BANNER, 8, 125_000, bench.scaled(1_000_000)):
        bench.report(work, ours, f"FRUEC{bench.scaled_from(1_000_000)}", theirs)


def _plain_script(bench: Bench, logs: Path) -> Timing:
    server = bench.mariadb
    database = server.new_database().rpartition("/")[2]
    command = [sys.executable, "-P", PLAIN_SCRIPT, logs, server.port, server.user, database]
    timing = bench.time(command, {"MYSQL_PWD": server.password})
    if not server.execute(f"SELECT 1 FROM {database}.plain LIMIT 1"):
        raise RuntimeError("The plain script stored no row.")
    return timing


def bench_landing(bench: Bench) -> None:
    work, url = f"{bench.scaled(400_000):,} landing events into MariaDB", bench.mariadb.new_database()
    ours = bench.fr_assets("run", bench.days_of(LANDING, 8, 50_000), mysql_url=url)
    bench.report(work, ours, "a bare `LOAD DATA` of the same rows", _bare_load(bench, url.rpartition("/")[2]))
    if theirs := bench.peer("fruec-landing", LANDING, 8, 50_000, bench.scaled(400_000)):
        bench.report(work, ours, f"FRUEC{bench.scaled_from(400_000)}", theirs)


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
