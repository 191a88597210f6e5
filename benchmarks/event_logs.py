"""Banner and landing events, from files into MariaDB, start-up included."""

import time
from statistics import median

from benchmarks.harness import Bench, Timing
from fr_assets.pipelines.fundraising.samples.events import BANNER, LANDING

# A shared host changes its speed from one run to the next by more than we differ from the loop.
BANNER_ROUNDS = 9


def bench_banner(bench: Bench) -> None:
    work = f"{bench.scaled(1_000_000):,} banner events into MariaDB"
    runs, loops = [], []
    for _ in range(BANNER_ROUNDS if bench.scale == 1 else 1):
        runs.append(bench.fr_assets("run", bench.days_of(BANNER, 8, 125_000), mysql_url=bench.mariadb.new_database()))
        baseline, loop = bench.bare_loop("json.loads(line)", BANNER, 8, 125_000)
        loops.append(loop.seconds)
    ours = Timing(median(run.seconds for run in runs), max(run.peak_mib for run in runs))
    bench.report(work, ours, baseline, Timing(median(loops)))
    if theirs := bench.peer("fruec-banner", BANNER, 8, 125_000, bench.scaled(1_000_000)):
        bench.report(work, ours, f"FRUEC{bench.scaled_from(1_000_000)}", theirs)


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
