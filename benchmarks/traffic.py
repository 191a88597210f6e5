"""A sampled request log, from the file to all daily and monthly tables, start-up included."""

from benchmarks.harness import Bench
from fr_assets.traffic.samples import SAMPLED

LINES = 2_000_000


def bench_traffic(bench: Bench) -> None:
    lines = bench.scaled(LINES)
    # Ten times the size is ten days' files, as it is in use.
    files = max(1, round(lines / LINES))
    folder, home = bench.workload(SAMPLED, files, lines // files), bench.folder()
    ours = bench.fr_assets("run", folder, home=home)
    work = f"{lines:,} request lines to the daily tables ({lines / ours.seconds:,.0f} a second)"
    bench.report(work, ours, "Wikistats", bench.peer("wikistats", folder))
    export = bench.fr_assets("traffic", "export", "-d", "2025/12/01-2026/12/31", "--out", bench.folder(), home=home)
    bench.report("The export of those days", export)
