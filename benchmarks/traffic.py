"""A sampled request log, from the file to all daily and monthly tables, start-up included."""

from benchmarks.harness import SPLIT_AT_TABS, Bench
from fr_assets.pipelines.traffic.samples import SAMPLED

LINES = 2_000_000
PEER_LINES = 200_000


def bench_traffic(bench: Bench) -> None:
    lines, home = bench.scaled(LINES), bench.folder()
    ours = bench.fr_assets("run", bench.days_of(SAMPLED, 1, LINES), home=home)
    work = f"{lines:,} request lines to the daily tables ({lines / ours.seconds:,.0f} a second)"
    bench.report(work, ours, *bench.bare_loop(SPLIT_AT_TABS, SAMPLED, 1, LINES))
    if theirs := bench.peer("wikistats", SAMPLED, 1, PEER_LINES, lines):
        bench.report(work, ours, f"Wikistats, scaled from {PEER_LINES:,}", theirs)
    export = bench.fr_assets("traffic", "export", "-d", "2025/12/01-2026/12/31", "--out", bench.folder(), home=home)
    bench.report("The export of those days", export)
