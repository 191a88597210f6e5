"""The time from a new file in the inbox until its rows are in MariaDB, under `up`."""

import subprocess
import time
from statistics import median

import sqlalchemy as sa

from benchmarks.harness import FR_ASSETS, Bench, Timing, environment
from benchmarks.homes import SMALL_LINES, LoadedHome, homes_at
from fr_assets.home import Home
from fr_assets.resources.mysql_url import parse_mysql_url
from tests.servers import free_port

FILES = 5
PATIENCE_SECONDS = 600


def bench_up_young(bench: Bench) -> None:
    _report(bench, homes_at(bench.scale).young)


def bench_up_year(bench: Bench) -> None:
    _report(bench, homes_at(bench.scale).year_old)


def bench_up_busy(bench: Bench) -> None:
    _report(bench, homes_at(bench.scale).busy)


def _report(bench: Bench, home: LoadedHome) -> None:
    # The first includes Dagster's start.
    waits = load_under_up(bench, home, FILES + 1)[1:]
    work = f"A new file of {SMALL_LINES} lines until it is in MariaDB, under `up`, in {home.title}"
    bench.report(f"{work} (median of {FILES}; longest {max(waits):.1f} s; target 10 s)", Timing(median(waits)))


def load_under_up(bench: Bench, home: LoadedHome, files: int) -> list[float]:
    """Gives `up` one file after another, and returns the seconds that each took."""
    log, command = bench.folder() / "up.log", [*FR_ASSETS, "up", "--port", str(free_port())]
    variables = environment(FR_HOME=str(home.folder))
    with log.open("w") as output, subprocess.Popen(command, env=variables, stdout=output, stderr=output) as up:
        try:
            return [_wait_for_one(bench, home, up, pause) for pause in range(files)]
        except TimeoutError as error:
            raise RuntimeError(f"{error}:\n{log.read_text()[-3000:]}") from None
        finally:
            up.terminate()


def _wait_for_one(bench: Bench, home: LoadedHome, up: subprocess.Popen, pause: int) -> float:
    file = home.write_next_file(bench.folder())
    engine = sa.create_engine(parse_mysql_url(home.url), isolation_level="AUTOCOMMIT", poolclass=sa.NullPool)
    with engine.connect() as connection:
        started = time.perf_counter()
        file.rename(home.inbox / file.name)
        while not connection.scalar(sa.text("SELECT 1 FROM files WHERE filename = :name"), {"name": file.stem}):
            if up.poll() is not None or time.perf_counter() - started > PATIENCE_SECONDS:
                raise TimeoutError(f"{file.name} was never loaded")
            time.sleep(0.1)
        seconds = time.perf_counter() - started
    # Lets the run end, and meets the sensor's cycle at another point each time.
    with Home(home.folder) as opened:
        while opened.lake.has_writer():
            time.sleep(0.5)
    time.sleep(4 + pause)
    return seconds
