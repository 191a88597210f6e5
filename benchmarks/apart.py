"""Timing work on a home without a command's start-up. Needs Linux."""

import multiprocessing
import re
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.harness import Timing
from fr_assets.home import Home
from fr_assets.settings import Settings

MEMORY = "2GiB"


class Measured(NamedTuple):
    timing: Timing
    cpu_seconds: float


def apart(work: Callable[..., float | None], folder: Path, *arguments: object, url: str | None = None) -> Measured:
    """Does work on a home in a process of its own, so that the peak memory is that of the work."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_measure, work, folder, arguments, url).result()


def _measure(work: Callable[..., float | None], folder: Path, arguments: Any, url: str | None) -> Measured:
    with Home(folder, Settings(memory_limit=MEMORY, cassandra_url=url)) as home:
        started, cpu = time.perf_counter(), time.process_time()
        seconds = work(home, *arguments) or time.perf_counter() - started
    peak_kib = int(re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[1])
    return Measured(Timing(seconds, peak_kib / 1024), time.process_time() - cpu)
