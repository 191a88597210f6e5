"""What a home holds beside the data after a year of runs every 15 minutes.

A year of real runs would take two days. So a home that keeps only a few runs gets real ones: until it starts to
delete them, then on one day, then on a new day at every other run, and then under `up`. What each stage adds is
multiplied up to a year at the default `keep_runs`. All that lies outside `dagster/` is that of the year-old home.
"""

import sqlite3
import tempfile
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from benchmarks.banner_files import SLOTS_FILLED, quiet_files
from benchmarks.harness import Bench
from benchmarks.homes import FILES_IN_A_YEAR, LoadedHome, homes_at
from benchmarks.latency import load_under_up
from fr_assets.orchestration.pruning import SLACK
from fr_assets.settings import SETTINGS_FILE, Settings

SLOTS_A_DAY = 96
# Dagster deletes skipped ticks after a day, and others after this many.
DAYS_OF_TICKS = 30
SENSOR_RUNS = 3


def bench_bookkeeping(bench: Bench) -> None:
    keep, runs, days = (max(2, bench.scaled(size)) for size in (8, 32, 12))
    home = homes_at(bench.scale).loaded("a home of one file", quiet_files(1))
    dagster = home.folder / "dagster"
    # The end of a month lies among the days, since it changes the partitions.
    _skip_to_next_day(home, more_days=28 - days // 2)

    _load(home, 1)
    before = _size(_files(dagster))
    _load(home, keep)
    of_command = (_size(_files(dagster)) - before) / keep
    bench.report_size(f"Measured: a command's run while it is kept (mean of {keep})", of_command)

    settings = (home.folder / SETTINGS_FILE).read_text()
    (home.folder / SETTINGS_FILE).write_text(f"{settings}keep_runs = {keep}\n")
    _load(home, 2)
    before = _compact_size(dagster)
    _load(home, runs)
    of_run = ((after_runs := _compact_size(dagster)) - before) / runs
    bench.report_size(f"Measured: what a deleted run leaves (mean of {runs})", of_run)

    for _ in range(days):
        _skip_to_next_day(home)
        _load(home, 2)
    _load(home, keep)
    of_day = (_compact_size(dagster) - after_runs) / days
    bench.report_size(f"Measured: what a day of deleted runs leaves (mean of {days})", of_day)

    (home.folder / SETTINGS_FILE).write_text(settings)
    of_sensor, of_ticks = _under_up(bench, home)
    bench.report_size(f"Measured: a sensor's run while it is kept (mean of {SENSOR_RUNS})", of_sensor)

    kept, old = round(Settings.model_fields["keep_runs"].default * (1 + SLACK)), homes_at(bench.scale).year_old
    of_kept = kept * max(of_command, of_sensor)
    parts = {
        f"Extrapolated: {kept} kept runs of the larger kind": of_kept,
        f"Extrapolated: what {FILES_IN_A_YEAR:,} deleted runs leave": FILES_IN_A_YEAR * max(0, of_run),
        "Extrapolated: what 365 days leave": 365 * max(0, of_day),
        "Extrapolated: the ticks that Dagster keeps under `up`": of_ticks,
        f"Measured: the ledger and all else outside `dagster/`, in {old.title}": _size(_outside_dagster(old)),
    }
    for what, size in parts.items():
        bench.report_size(what, size)
    bench.report_size("**Bookkeeping after a year of runs every 15 minutes**, target 1,000 MB", sum(parts.values()))
    bench.report_size(f"The same, if {kept} runs have also failed", sum(parts.values()) + of_kept)


def _under_up(bench: Bench, home: LoadedHome) -> tuple[float, float]:
    """The bytes of a sensor's run, and of all the ticks that are kept."""
    dagster = home.folder / "dagster"
    ticks = dagster / "schedules" / "schedules.db"
    # Compacted, since these runs fill the room that deleted ones have left.
    ticks_before, before = _compact_size(ticks.parent), _compact_size(dagster)
    load_under_up(bench, home, SENSOR_RUNS)
    of_ticks = _compact_size(ticks.parent) - ticks_before
    with closing(sqlite3.connect(ticks)) as database:
        span = "julianday(max(timestamp)) - julianday(min(timestamp))"
        count, days = database.execute(f"SELECT count(*), {span} FROM job_ticks").fetchone()
    of_run = (_compact_size(dagster) - before - of_ticks) / SENSOR_RUNS
    return of_run, of_ticks / days + of_ticks / count * SLOTS_A_DAY * DAYS_OF_TICKS


def _load(home: LoadedHome, runs: int) -> None:
    for _ in range(runs):
        home.write_next_file(home.inbox)
        home.load()


def _skip_to_next_day(home: LoadedHome, more_days: int = 0) -> None:
    days = (SLOTS_FILLED + home.slots_added) // SLOTS_A_DAY + 1 + more_days
    home.slots_added = days * SLOTS_A_DAY - SLOTS_FILLED


def _outside_dagster(home: LoadedHome) -> list[Path]:
    def is_data(file: Path) -> bool:
        return file.is_relative_to(home.inbox) or (
            file.is_relative_to(home.folder / "lake") and file.suffix == ".parquet"
        )

    return [
        file for file in _files(home.folder) if not is_data(file) and not file.is_relative_to(home.folder / "dagster")
    ]


def _files(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*") if path.is_file()]


def _size(files: Iterable[Path]) -> int:
    return sum(file.stat().st_size for file in files)


def _compact_size(folder: Path) -> int:
    """With SQLite's files as small as they can be: their free pages would hide what a few runs add."""
    size = 0
    for file in _files(folder):
        if file.name.endswith(".db"):
            with tempfile.NamedTemporaryFile() as copy, closing(sqlite3.connect(file)) as database:
                database.execute("VACUUM INTO ?", [copy.name])
                size += _size([Path(copy.name)])
        elif not file.name.endswith(("-wal", "-shm")):
            size += _size([file])
    return size
