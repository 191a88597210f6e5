"""How long people wait for the help, a backfill and a refusal."""

import gzip
from datetime import timedelta

from benchmarks.harness import Bench
from fr_assets.ingest.samples import DEMO_START
from fr_assets.pipelines.fundraising.samples.events import BANNER


def bench_help(bench: Bench) -> None:
    bench.report("`fr-assets --help`", min((bench.fr_assets("--help") for _ in range(5)), key=lambda t: t.seconds))


def bench_backfill(bench: Bench) -> None:
    home, url, lines = bench.folder(), bench.mariadb.new_database(), bench.scaled(1000)
    for day in range(30):
        BANNER.write(home / "inbox", 4, lines, start=DEMO_START + timedelta(days=day))
    bench.fr_assets("run", home=home, mysql_url=url)
    days = ["--from", DEMO_START.date(), "--to", DEMO_START.date() + timedelta(days=29)]
    bench.report(
        f"Backfill of 30 days of {4 * lines:,} lines", bench.fr_assets("backfill", *days, home=home, mysql_url=url)
    )


def bench_bomb(bench: Bench) -> None:
    for kind, unit in {"one line": b"x", "tiny lines": b"x\n"}.items():
        bomb = bench.folder() / DEMO_START.strftime(BANNER.name_format)
        bomb.write_bytes(gzip.compress(unit * (2**26 // len(unit))) * 16 * bench.scaled(10))
        timing = bench.fr_assets("run", bomb, status=1)
        bench.report(f"Refusing a gzip bomb of {bench.scaled(10)} GiB, {kind}", timing)
