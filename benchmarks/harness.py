"""What a benchmark is given: scratch space, servers, cached workloads, and timed commands."""

import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import astuple, dataclass, field
from functools import cached_property
from pathlib import Path
from statistics import median

from xopen import xopen

from fr_assets.ingest.samples import DAY, DEMO_START, Workload
from tests.servers import Cassandra, MariaDB

FR_ASSETS = [sys.executable, "-m", "fr_assets"]
FEW_LINES = 1000
DONOR = re.compile(rb'(contact_id(?:=|": "))(?=\w)')
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "fr-assets" / "workloads"
BARE_LOOP = """
import gzip, json, pathlib, sys
for path in sorted(pathlib.Path(sys.argv[1]).iterdir()):
    with gzip.open(path, "rt", encoding="utf-8") as file:
        for line in file:
            {statement}
"""
# A process starts with its parent's peak memory as its own, so the parent must be a small one.
MEASURE = """
import resource, subprocess, sys, time
started = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=sys.stderr)
seconds, used = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
print(seconds, used.ru_maxrss / 1024, used.ru_utime + used.ru_stime)
sys.exit(status)
"""
SPLIT_AT_TABS = "line.split('\\t')"


@dataclass(frozen=True)
class Timing:
    seconds: float
    # Of the largest process.
    peak_mib: float = 0
    # User and system time of the whole process tree, without the servers'.
    cpu_seconds: float = 0


def median_of(timings: Sequence[Timing]) -> Timing:
    seconds, peaks, cpu = zip(*map(astuple, timings), strict=True)
    return Timing(median(seconds), max(peaks), median(cpu))


def environment(**variables: str) -> dict[str, str]:
    """Without the caller's settings. Compiled modules are kept, as they are in any installation."""
    return {k: v for k, v in os.environ.items() if not k.startswith(("FR_", "PYTHONDONTWRITEBYTECODE"))} | variables


# A predecessor is timed once, for all scales.
_peer_seconds: dict[str, list[float]] = {}


@dataclass
class Bench:
    # Multiplies the usual size.
    scale: float
    # Command lines of predecessors, by name. In one, {folder} stands for the input and {url} for an empty database.
    peers: dict[str, str]
    resources: ExitStack = field(default_factory=ExitStack)

    def folder(self) -> Path:
        return Path(self.resources.enter_context(tempfile.TemporaryDirectory(prefix="fr-bench-")))

    @cached_property
    def mariadb(self) -> MariaDB:
        return self.resources.enter_context(MariaDB())

    @cached_property
    def cassandra(self) -> Cassandra:
        return self.resources.enter_context(Cassandra(heap="2g", quick_start=False))

    def scaled(self, size: int) -> int:
        return max(1, round(size * self.scale))

    def workload(self, workload: Workload, files: int, lines: int) -> Path:
        """A folder of made-up logs. They take longer to write than to load, so they are kept."""
        return cached(f"{workload.kind}-{files}x{lines}", lambda folder: workload.write(folder, files, lines))

    def days_of(self, workload: Workload, files: int, lines: int) -> Path:
        """That many files for each unit of scale. Later days repeat the first, since writing them anew takes hours."""
        days = round(self.scale)
        if days <= 1:
            return self.workload(workload, files, self.scaled(lines))
        folder, first_day = CACHE / f"{workload.kind}-{days}x{files}x{lines}", self.workload(workload, files, lines)
        if not folder.exists():
            folder.with_suffix(".part").mkdir(exist_ok=True)
            copies = [(file, folder.with_suffix(".part"), day) for file in first_day.iterdir() for day in range(days)]
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                list(pool.map(_copy_days_later, *zip(*copies, strict=True)))
            folder.with_suffix(".part").rename(folder)
        return folder

    def fr_assets(self, *arguments: object, home: Path | None = None, status: int = 0, **settings: str) -> Timing:
        variables = {f"FR_{name.upper()}": value for name, value in settings.items()}
        return self.time([*FR_ASSETS, *arguments], {"FR_HOME": str(home or self.folder()), **variables}, status)

    def bare_loop(self, statement: str, workload: Workload, files: int, lines: int) -> tuple[str, Timing]:
        """A baseline that needs no predecessor: Python reads the usual size, and stores nothing."""
        loop = self.time(
            [sys.executable, "-c", BARE_LOOP.format(statement=statement), self.workload(workload, files, lines)]
        )
        return f"a bare loop of `{statement}`{self.scaled_from(files * lines)}", Timing(loop.seconds * self.scale)

    def scaled_from(self, size: int) -> str:
        return "" if self.scale == 1 else f", scaled from {size:,}"

    def peer(self, name: str, workload: Workload, files: int, lines: int, scaled_to: int) -> Timing | None:
        """Predecessors are slow, so each is timed on a part of the input. Its start-up is not multiplied."""
        if name not in self.peers:
            return None
        if name not in _peer_seconds:
            _peer_seconds[name] = [
                self._time_peer(name, self.workload(workload, *size)) for size in ((1, FEW_LINES), (files, lines))
            ]
        of_few, of_part = _peer_seconds[name]
        return Timing(of_few + (of_part - of_few) * (scaled_to - FEW_LINES) / (files * lines - FEW_LINES))

    def _time_peer(self, name: str, folder: Path) -> float:
        values = {"folder": folder, "url": self.mariadb.new_database()}
        return self.time([word.format(**values) for word in shlex.split(self.peers[name])]).seconds

    def time(self, command: list[object], variables: dict[str, str] | None = None, status: int = 0) -> Timing:
        measured = [sys.executable, "-c", MEASURE, *map(str, command)]
        done = subprocess.run(measured, env=environment(**variables or {}), capture_output=True, text=True)
        if done.returncode != status or not done.stdout:
            raise RuntimeError(f"{command} failed:\n{done.stderr[-3000:]}")
        return Timing(*map(float, done.stdout.split()))

    def report(self, work: str, ours: Timing, baseline: str = "", theirs: Timing | None = None) -> None:
        memory = f"{ours.peak_mib:,.0f} MiB" if ours.peak_mib else ""
        against = f"{baseline}: {theirs.seconds:.2f} s | {theirs.seconds / ours.seconds:.2f}" if theirs else " | "
        print(f"| {work} | {ours.seconds:.2f} s | {memory} | {against} |", flush=True)

    def report_ratio(self, work: str, ours: Timing, baseline: str, theirs: Timing, target: float | None = None) -> None:
        """For work whose target is to take at most so many times as long as its baseline."""
        aim = f", target {target}" if target else ""
        self.report(f"{work}: **{ours.seconds / theirs.seconds:.2f}** times the baseline{aim}", ours, baseline, theirs)

    def report_size(self, what: str, size: float) -> None:
        amount = f"{size / 1e6:,.0f} MB" if abs(size) >= 1e7 else f"{size / 1e3:,.1f} KB"
        print(f"| {what} | {amount} | | | |", flush=True)


def cached(name: str, write: Callable[[Path], object]) -> Path:
    """A folder of inputs that is kept between invocations. Delete it to have it written again."""
    folder, unfinished = CACHE / name, CACHE / f"{name}.part"
    if not folder.exists():
        unfinished.mkdir(parents=True, exist_ok=True)
        write(unfinished)
        unfinished.rename(folder)
    return folder


def _copy_days_later(file: Path, folder: Path, days: int) -> None:
    def moved(text: bytes, spelling: str) -> bytes:
        # A file holds times of two days at most. The later goes first, so that none is moved twice.
        for day in (DEMO_START + DAY, DEMO_START):
            text = text.replace(day.strftime(spelling).encode(), (day + days * DAY).strftime(spelling).encode())
        return text

    name = moved(file.name.encode(), "%Y%m%d").decode()
    with xopen(file, "rb", threads=0) as source, xopen(folder / name, "wb", compresslevel=6, threads=0) as target:
        while block := source.read(1 << 22) + source.readline():
            # Each day has donors of its own, or their clicks would add no row.
            target.write(DONOR.sub(rb"\g<1>%d-" % days, moved(block, "%Y-%m-%dT")))
