"""Beacon and landing page requests, from files into MariaDB, start-up included."""

from benchmarks.harness import SPLIT_AT_TABS, Bench
from fr_assets.ingest.samples import Workload
from fr_assets.pipelines.fundraising.samples.requests import BEACON_TSV, LANDING_TSV

LINES_PER_FILE = 125_000
PEER_LINES = 25_000


def bench_beacon_requests(bench: Bench) -> None:
    _compare(bench, BEACON_TSV, "beacon requests", "dbs-beacon")


def bench_landing_requests(bench: Bench) -> None:
    _compare(bench, LANDING_TSV, "landing page requests", "dbs-landing")


def _compare(bench: Bench, workload: Workload, what: str, peer: str) -> None:
    lines = bench.scaled(8 * LINES_PER_FILE)
    work = f"{lines:,} {what} into MariaDB"
    ours = bench.fr_assets("run", bench.days_of(workload, 8, LINES_PER_FILE), mysql_url=bench.mariadb.new_database())
    bench.report(work, ours, *bench.bare_loop(SPLIT_AT_TABS, workload, 8, LINES_PER_FILE))
    if theirs := bench.peer(peer, workload, 1, PEER_LINES, lines):
        bench.report(work, ours, f"DjangoBannerStats, scaled from {PEER_LINES:,}", theirs)
