"""Filling a new Druid and a new Iceberg catalog with a busy day that the lake already has."""

import json

from benchmarks.banner_files import SLOTS_FILLED, busy_files
from benchmarks.harness import Bench
from tests.connectors.iceberg import local_catalog
from tests.servers import Druid

# They make just over 5 million rows of a minute each.
EVENTS = 15_200_000


def bench_slow_stores(bench: Bench) -> None:
    lines, home, mysql = bench.scaled(EVENTS // SLOTS_FILLED), bench.folder(), bench.mariadb.new_database()
    bench.fr_assets("run", busy_files(lines), home=home, mysql_url=mysql)
    day = f"a day of {lines * SLOTS_FILLED:,} banner events"

    catalog = json.dumps(local_catalog(bench.folder()))
    bench.report(
        f"All public tables of {day} to Iceberg",
        bench.fr_assets("run", home=home, mysql_url=mysql, iceberg__catalog=catalog),
    )

    with Druid(indexer_heap="2g", quick_start=False) as druid:
        timing = bench.fr_assets("run", home=home, mysql_url=mysql, druid_url=druid.url)
        ((rows,),) = druid.sql("SELECT COUNT(*) FROM banner_activity_minutely")
        tasks = sum(task["duration"] for task in druid.ask("/druid/indexer/v1/tasks")) / 1000
        bench.report(f"The same day to Druid, as {rows:,} rows (its tasks took {tasks:.0f} s)", timing)
        stores = {"mysql_url": mysql, "druid_url": druid.url, "iceberg__catalog": catalog}
        bench.report(
            "`verify` of that day, in the lake and all three stores", bench.fr_assets("verify", home=home, **stores)
        )
