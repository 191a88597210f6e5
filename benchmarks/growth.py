"""What the same small piece of work costs in a home with a long or a busy past, against a young home."""

import json
import random
import subprocess
import sys
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta
from functools import partial
from itertools import count

from benchmarks.banner_files import FIRST_FREE, plain_file
from benchmarks.harness import Bench, Timing, environment, median_of
from benchmarks.homes import SMALL_LINES, LoadedHome, homes_at
from benchmarks.pages import fetch, serving
from fr_assets.ingest.samples import QUARTER_HOUR
from fr_assets.pipelines.fundraising.samples.events import BANNER, banner_events

ROUNDS = 5
TARGET = 1.3
SMALL_FILE = f"one more file of {SMALL_LINES} lines"


def bench_small_file_year(bench: Bench) -> None:
    old = homes_at(bench.scale).year_old
    _against_a_small_file(bench, f"{SMALL_FILE}, in {old.title}", partial(_load_next_file, old))


def bench_small_file_busy(bench: Bench) -> None:
    busy = homes_at(bench.scale).busy
    _against_a_small_file(bench, f"{SMALL_FILE}, in {busy.title}", partial(_load_next_file, busy))


def bench_late_file(bench: Bench) -> None:
    busy, numbers = homes_at(bench.scale).busy, count(1)

    def load_late_file() -> Timing:
        # A second off the slot, so that it has a name of its own.
        start = FIRST_FREE - next(numbers) * 8 * QUARTER_HOUR + timedelta(seconds=1)
        BANNER.write(busy.inbox, 1, SMALL_LINES, start=start)
        return busy.load()

    _against_a_small_file(
        bench, f"a late file of {SMALL_LINES} lines for busy minutes, in {busy.title}", load_late_file
    )


def bench_appended_lines(bench: Bench) -> None:
    lines, rng = bench.scaled(1_000_000), random.Random("appended")
    home = homes_at(bench.scale).loaded(f"a plain file of {lines:,} lines", plain_file(lines))
    (log,) = home.inbox.iterdir()

    def append_and_load() -> Timing:
        # Of the file's last minute, as in a log that grows.
        events = list(banner_events(rng, FIRST_FREE - QUARTER_HOUR, 15 * SMALL_LINES))[-SMALL_LINES:]
        with log.open("a", encoding="utf-8") as file:
            file.writelines(f"{line}\n" for line in events)
        return home.load()

    _against_a_small_file(bench, f"{SMALL_LINES} lines appended to {home.title}", append_and_load)


def bench_idle_year(bench: Bench) -> None:
    """All that only looks at the home."""
    young, old = homes_at(bench.scale).young, homes_at(bench.scale).year_old

    def report(work: str, ours: Timing, theirs: Timing) -> None:
        bench.report_ratio(f"{work}, in {old.title}", ours, "in the young home", theirs)

    for work, command in {"`run` with nothing new": "run", "`status`": "status"}.items():
        timings = _in_turns(partial(old.command, command), partial(young.command, command))
        report(f"CPU time of {work}", *map(_cpu, timings))
    ticks = [[_ticks(home) for home in (old, young)] for _ in range(3)]
    for sensor in ticks[0][0]:
        timings = [median_of([Timing(each[sensor]) for each in of_home]) for of_home in zip(*ticks, strict=True)]
        report(f"CPU time of a look by the sensor `{sensor}`", *timings)
    with serving(old.folder) as old_site, serving(young.folder) as young_site:
        for page in ("data-health", "campaigns"):
            report(f"The page `/{page}`", *_in_turns(*(partial(_page, site, page) for site in (old_site, young_site))))


def _against_a_small_file(bench: Bench, work: str, load: Callable[[], Timing]) -> None:
    ours, theirs = map(_cpu, _in_turns(load, partial(_load_next_file, homes_at(bench.scale).young)))
    bench.report_ratio(f"CPU time of {work}", ours, f"{SMALL_FILE}, in the young home", theirs, TARGET)


def _load_next_file(home: LoadedHome) -> Timing:
    home.write_next_file(home.inbox)
    return home.load()


def _in_turns(*works: Callable[[], Timing]) -> list[Timing]:
    """The median of each. They take turns, since a shared host changes its speed."""
    return [median_of(each) for each in zip(*([work() for work in works] for _ in range(ROUNDS)), strict=True)]


def _cpu(timing: Timing) -> Timing:
    return replace(timing, seconds=timing.cpu_seconds)


def _page(site: str, page: str) -> Timing:
    return Timing(fetch(f"{site}/{page}"))


def _ticks(home: LoadedHome) -> dict[str, float]:
    command = [sys.executable, "-m", "benchmarks._ticks"]
    return json.loads(subprocess.check_output(command, env=environment(FR_HOME=str(home.folder))))
