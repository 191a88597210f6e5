"""The editors pipeline: loading dumps, the daily join, publishing to Cassandra, and the API. Needs Linux."""

import http.client
import os
import re
import statistics
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from benchmarks import editor_baselines as baselines
from benchmarks import editor_workloads as workloads
from benchmarks.apart import MEMORY, apart
from benchmarks.harness import FR_ASSETS, Bench, Timing
from fr_assets.graph.step import Run, Step
from fr_assets.home import Home
from fr_assets.pipelines.editors import tables
from fr_assets.pipelines.editors.assets import pipeline

PAIRS = 30_000_000
ALL_HISTORY_DAYS = 24 * 365
CLIENTS = 16

# By scale. Spark takes minutes, so it is timed at the first scale alone.
_spark_seconds: dict[float, float] = {}


def step_of(home: Home, key: str) -> Step:
    [step] = [each for each in pipeline(home.settings).steps if each.outputs[0].key == key]
    return step


def update(home: Home, key: str, partitions: int | None = None) -> None:
    """Runs the step of one table, as a run does."""
    with home.lake.writing():
        written = len(list(step_of(home, key).run(Run(home))))
    if not written or partitions not in (None, written):
        raise RuntimeError(f"{written} partitions of {key} were written.")


def _one_days_views(bench: Bench, days: int) -> tuple[Path, str, Timing]:
    folder, pairs = bench.folder(), bench.scaled(PAIRS)
    apart(workloads.fill_edits_and_views, folder, pairs, days)
    apart(update, folder, tables.USER_EDITED_PAGES.key)
    work = f"A day's views per editor and page, for {pairs:,} pairs from {days:,} days of edits"
    return folder, work, apart(update, folder, tables.VIEWS_PER_PAGE.key, 1).timing


def bench_editor_views(bench: Bench) -> None:
    folder, work, ours = _one_days_views(bench, ALL_HISTORY_DAYS)
    if not _spark_seconds:
        _spark_seconds[bench.scale] = apart(baselines.views_on_spark, folder).timing.seconds
    [(scale, seconds)] = _spark_seconds.items()
    scaled = "" if scale == bench.scale else f", scaled from {round(PAIRS * scale):,}"
    bench.report(work, ours, f"Wikimedia's method on local Spark{scaled}", Timing(seconds * bench.scale / scale))


def bench_editor_views_of_a_short_history(bench: Bench) -> None:
    _, work, ours = _one_days_views(bench, 30)
    bench.report(work, ours)


def bench_pageview_dump(bench: Bench) -> None:
    rows = bench.scaled(49_000_000)
    dump = workloads.pageview_dump(rows)
    ours = bench.fr_assets("run", dump, memory_limit=MEMORY)
    theirs = bench.time(["sh", "-c", 'bzip2 -dc "$0" > /dev/null', dump])
    bench.report(f"A pageview dump of {rows:,} rows into the lake", ours, "`bzip2 -dc`", theirs)


def bench_edit_history(bench: Bench) -> None:
    rows = bench.scaled(1_000_000)
    history = workloads.edit_history(rows, bench.folder())
    ours = bench.fr_assets("run", history, memory_limit=MEMORY, cassandra_url=bench.cassandra.new_keyspace())
    bench.report(f"A history of {rows:,} edits over 25 years into Cassandra", ours)


def _server_cpu_seconds(bench: Bench) -> float:
    user, system = Path(f"/proc/{bench.cassandra._process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def bench_cassandra_publish(bench: Bench) -> None:
    """The smaller size warms the server up, and shows whether memory grows with the rows."""

    def with_cpu(work: Callable[..., float | None], *arguments: object, url: str) -> tuple[Timing, str]:
        before = _server_cpu_seconds(bench)
        timing, client = apart(work, folder, *arguments, url=url)
        return timing, f"(CPU: client {client:.0f} s, server {_server_cpu_seconds(bench) - before:.0f} s)"

    for rows in (bench.scaled(250_000), bench.scaled(1_000_000)):
        folder = bench.folder()
        apart(workloads.fill_daily_views, folder, rows, 1)
        ours, our_cpu = with_cpu(update, f"cassandra/{tables.VIEWS_DAILY.name}", url=bench.cassandra.new_keyspace())
        work = f"{rows:,} rows published to Cassandra {our_cpu}"
        bench.report(work, ours)
    url = bench.cassandra.new_keyspace()
    theirs, their_cpu = with_cpu(baselines.plain_concurrent_inserts, url, url=url)
    bench.report(work, ours, f"`execute_concurrent_with_args` {their_cpu}", theirs)


def bench_api(bench: Bench) -> None:
    folder, url, people = bench.folder(), bench.cassandra.new_keyspace(), bench.scaled(5_000)
    apart(workloads.fill_daily_views, folder, people, 30)
    apart(update, folder, f"cassandra/{tables.VIEWS_DAILY.name}", url=url)
    environment = os.environ | {"FR_HOME": str(folder), "FR_CASSANDRA_URL": url}
    with subprocess.Popen([*FR_ASSETS, "serve", "--port", "0"], env=environment, stdout=subprocess.PIPE) as server:
        try:
            address = re.search(r"http://(\S+)", server.stdout.readline().decode())[1]
            _latencies(address, people, CLIENTS, bench.scaled(50))
            for clients in (1, CLIENTS):
                started = time.perf_counter()
                times = _latencies(address, people, clients, max(2, bench.scaled(4_000) // clients))
                seconds, percentiles = time.perf_counter() - started, statistics.quantiles(times, n=100)
                latency = f"median {percentiles[49] * 1000:.1f} ms, 99th percentile {percentiles[98] * 1000:.1f} ms"
                work = f"{len(times):,} API requests for 30 days on Cassandra, {clients} at a time: {latency}"
                bench.report(work, Timing(seconds))
        finally:
            server.terminate()


def _latencies(address: str, people: int, clients: int, requests_each: int) -> list[float]:
    def client(number: int) -> list[float]:
        times = []
        with closing(http.client.HTTPConnection(address)) as connection:
            for n in range(requests_each):
                editor, started = 1 + (number * requests_each + n) % people, time.perf_counter()
                route = f"pageviews/v3/per_editor/{editor}/daily" if n % 2 else f"editors/v1/summary/{editor}"
                connection.request("GET", f"/metrics/{route}/20250101/20251231")
                answer = connection.getresponse()
                body = answer.read()
                if answer.status != 200:
                    raise RuntimeError(body)
                times.append(time.perf_counter() - started)
        return times

    with ThreadPoolExecutor(clients) as pool:
        return [seconds for times in pool.map(client, range(clients)) for seconds in times]
