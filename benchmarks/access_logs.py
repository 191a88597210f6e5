"""An access log in the combined format, from the file to all tables, beside GoAccess's report of the same file."""

import gzip
import shutil

from benchmarks.harness import Bench, median_of
from fr_assets.pipelines.traffic.samples import ACCESS
from tests.servers.install import goaccess

LINES = 2_000_000


def bench_access_logs(bench: Bench) -> None:
    lines = bench.scaled(LINES)
    [packed] = bench.workload(ACCESS, 1, lines).iterdir()
    log = bench.folder() / "access.log"
    with gzip.open(packed) as source, log.open("wb") as target:
        shutil.copyfileobj(source, target)
    ours = median_of([bench.fr_assets("run", log, traffic='{"sites": ["wiki.example.org"]}') for _ in range(3)])
    theirs = bench.time([goaccess(), log, "--log-format=COMBINED", "--no-progress", "-o", log.with_name("report.html")])
    work = f"{lines:,} lines of an access log to all tables ({lines / ours.seconds:,.0f} a second)"
    bench.report(work, ours, "GoAccess", theirs)
