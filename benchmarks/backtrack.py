"""A task that returns a million rows, beside its bare query writing Parquet."""

import json
import sys
import time
from pathlib import Path
from statistics import median

from benchmarks.apart import apart
from benchmarks.harness import Bench, Timing
from fr_assets.catalog.catalog import Catalog
from fr_assets.graph.refresh import refresh
from fr_assets.graph.step import Request, Run
from fr_assets.home import Home
from fr_assets.ingest.samples import DEMO_START
from fr_assets.pipelines.backtrack.assets import pipeline
from fr_assets.pipelines.backtrack.hooks import Import
from fr_assets.pipelines.backtrack.tables import task_table_name
from fr_assets.pipelines.fundraising.samples.events import BANNER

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
    """Start-up varies by more than the task takes, so the task is also timed in a process that has started."""
    home, task = bench.folder(), bench.folder() / "task.json"
    task.write_text(json.dumps({"appid": "bench", "type": "event", "sql": QUERY}))
    apart(_load_events, home, bench.days_of(BANNER, 8, 125_000))
    command = bench.fr_assets("user_event_import", "-conf", task, "--date", DEMO_START.date(), home=home)
    ours, theirs, result = [], [], task.with_name("bare")
    for _ in range(TRIES):
        ours.append(apart(_run_task_again, home, task).timing.seconds)
        bench.time([sys.executable, "-c", BARE_QUERY, home / "lake", QUERY, result])
        seconds, rows = result.read_text().split()
        theirs.append(float(seconds))
    work = f"A backtrack task of {int(rows):,} rows"
    bench.report(f"{work}, with start-up", command)
    bench.report(f"{work}, without", Timing(median(ours)), "the bare query writing Parquet", Timing(median(theirs)))


def _load_events(home: Home, folder: Path) -> None:
    with home.lake.writing():
        list(Catalog(home.settings, home.folder).ingest.run(Run(home, Request(paths=(folder,)))))


def _run_task_again(home: Home, task: Path) -> float:
    """The seconds of the second time, from translating the query to checking the stored result."""
    catalog = Catalog(home.settings, home.folder, replacing=pipeline(home.settings, Import([task], DEMO_START)))
    for _ in range(2):
        started, run = time.perf_counter(), Run(home, Request(frozenset({task_table_name(task.name)}), load=False))
        with home.lake.writing():
            refresh(catalog, run, on_bug=print)
        if run.report.failures or not any(each.rows for each in run.report.written):
            raise RuntimeError(f"The task wrote no rows: {run.report.failures}")
    return time.perf_counter() - started
