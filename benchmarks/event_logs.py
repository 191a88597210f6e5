"""Banner and landing events, from files into MariaDB, start-up included."""

import sys

from benchmarks.harness import Bench
from fr_assets.fundraising.samples import BANNER, LANDING

BARE_LOOP = """
import gzip, json, pathlib, sys
for path in sorted(pathlib.Path(sys.argv[1]).iterdir()):
    with gzip.open(path, "rt", encoding="utf-8") as file:
        for line in file:
            json.loads(line)
"""


def bench_banner(bench: Bench) -> None:
    files = bench.scaled(8)
    folder = bench.workload(BANNER, files, 125_000)
    work = f"{files * 125_000:,} banner events into MariaDB"
    ours = bench.fr_assets("run", folder, mysql_url=bench.mariadb.new_database())
    bench.report(work, ours, "a bare `json.loads` loop", bench.time([sys.executable, "-c", BARE_LOOP, folder]))
    if theirs := bench.peer("fruec-banner", folder):
        bench.report(work, ours, "FRUEC", theirs)


def bench_landing(bench: Bench) -> None:
    files = bench.scaled(8)
    folder = bench.workload(LANDING, files, 50_000)
    ours = bench.fr_assets("run", folder, mysql_url=bench.mariadb.new_database())
    bench.report(f"{files * 50_000:,} landing events into MariaDB", ours, "FRUEC", bench.peer("fruec-landing", folder))


def bench_help(bench: Bench) -> None:
    bench.report("`fr-assets --help`", min((bench.fr_assets("--help") for _ in range(5)), key=lambda t: t.seconds))
