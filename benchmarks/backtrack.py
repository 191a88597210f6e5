"""A task that returns a million rows, beside its bare query writing Parquet."""

import json
import sys

from benchmarks.harness import Bench, Timing
from fr_assets.catalog import Catalog
from fr_assets.fundraising.samples import BANNER
from fr_assets.graph.step import Request, Run
from fr_assets.home import Home

# The same text in Trino's SQL and in DuckDB's.
QUERY = """
SELECT 'reader' || CAST(line_number AS VARCHAR) AS "#distinct_id", 'banner_request' AS "#event_name",
    event_time AS "#time", banner, campaign, country, language, shown, file_weight
FROM banner_events
"""

BARE_QUERY = """
import duckdb, sys, time
lake, query, target = sys.argv[1:]
duckdb.read_parquet(lake + "/banner_events/*/*.parquet").create_view("banner_events")
duckdb.sql("SET preserve_insertion_order = false")
started = time.perf_counter()
((rows,),) = duckdb.execute(f"COPY ({query}) TO ?", [target + ".parquet"]).fetchall()
open(target, "w").write(f"{time.perf_counter() - started} {rows}")
"""
TRIES = 5


def bench_backtrack(bench: Bench) -> None:
    """Start-up is the time of the same command for a query that returns no row."""
    home, folder = bench.folder(), bench.folder()
    events = Request(paths=(bench.days_of(BANNER, 8, 125_000),))
    with Home(home) as opened, opened.lake.writing():
        list(Catalog(opened.settings, home).ingest.run(Run(opened, events)))

    def task(name: str, query: str) -> Timing:
        (folder / name).write_text(json.dumps({"appid": "bench", "type": "event", "sql": query}))
        return bench.fr_assets("user_event_import", "-conf", folder / name, "--date", "2025-12-02", home=home)

    def bare() -> Timing:
        bench.time([sys.executable, "-c", BARE_QUERY, home / "lake", QUERY, folder / "bare"])
        return Timing(float((folder / "bare").read_text().split()[0]))

    tries = [(task("all.json", QUERY), task("none.json", f"{QUERY} LIMIT 0"), bare()) for _ in range(TRIES)]
    ours, start_up, theirs = (min(each, key=lambda timing: timing.seconds) for each in zip(*tries, strict=True))
    work = f"A backtrack task of {int((folder / 'bare').read_text().split()[1]):,} rows"
    bench.report(f"{work}, with start-up", ours, "twice the bare query, plus start-up", _allowed(theirs, start_up))
    # At a small scale the difference can be lost in the noise.
    if (net := ours.seconds - start_up.seconds) > 0:
        bench.report(f"{work}, without start-up", Timing(net), "the bare query writing Parquet", theirs)


def _allowed(bare: Timing, start_up: Timing) -> Timing:
    return Timing(2 * bare.seconds + start_up.seconds)
