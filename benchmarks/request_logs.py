"""Beacon and landing page requests, from files into MariaDB, start-up included."""

from benchmarks.harness import Bench, Timing
from fr_assets.fundraising.request_samples import BEACON_TSV, LANDING_TSV
from fr_assets.samples import Workload

LINES_PER_FILE = 125_000


def bench_beacon_requests(bench: Bench) -> None:
    _compare(bench, BEACON_TSV, "beacon requests", "dbs-beacon")


def bench_landing_requests(bench: Bench) -> None:
    _compare(bench, LANDING_TSV, "landing page requests", "dbs-landing")


def _compare(bench: Bench, workload: Workload, what: str, peer: str) -> None:
    """DjangoBannerStats would take half an hour over all the beacon lines, so it is timed on one file."""
    files, lines = 8, bench.scaled(LINES_PER_FILE)
    theirs = bench.peer(peer, bench.workload(workload, 1, lines))
    # A quarter of the input, to show that memory does not grow with it.
    for count in (files // 4, files):
        ours = bench.fr_assets("run", bench.workload(workload, count, lines), mysql_url=bench.mariadb.new_database())
        scaled = Timing(theirs.seconds * count) if theirs else None
        baseline = "DjangoBannerStats, scaled up from one file"
        bench.report(f"{count * lines:,} {what} into MariaDB", ours, baseline, scaled)
