"""A young, a year-old and a busy home on one MariaDB. Each is loaded once, for all benchmarks that ask for it."""

import json
import shutil
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from benchmarks.banner_files import FIRST_FREE, SLOTS_FILLED, busy_files, quiet_files
from benchmarks.harness import Bench, Timing
from fr_assets.ingest.samples import QUARTER_HOUR
from fr_assets.pipelines.fundraising.samples.events import BANNER
from fr_assets.settings import SETTINGS_FILE

# Closed when the last benchmark has ended.
KEPT_HOMES = ExitStack()
FILES_IN_A_YEAR = 35_000
BUSY_EVENTS = 20_000_000
SMALL_LINES = 500
YOUNG_FILES = 4


@dataclass
class LoadedHome:
    bench: Bench
    title: str
    folder: Path
    url: str
    slots_added: int = 0

    @property
    def inbox(self) -> Path:
        return self.folder / "inbox"

    def command(self, *arguments: object) -> Timing:
        return self.bench.fr_assets(*arguments, home=self.folder)

    def write_next_file(self, folder: Path) -> Path:
        """A small file for the first slot that has none."""
        self.slots_added += 1
        return BANNER.write(folder, 1, SMALL_LINES, start=FIRST_FREE + (self.slots_added - 1) * QUARTER_HOUR)[0]

    def load(self) -> Timing:
        """Runs `fr-assets run`, and makes sure that it stored something."""
        before, timing = self._impressions(), self.command("run")
        if self._impressions() <= before:
            raise RuntimeError(f"A run in {self.title} added no impression to MariaDB.")
        return timing

    def _impressions(self) -> int:
        database = self.url.rpartition("/")[2]
        return self.bench.mariadb.execute(f"SELECT sum(count) FROM {database}.bannerimpressions")[0][0]


@dataclass
class Homes:
    bench: Bench

    @cached_property
    def young(self) -> LoadedHome:
        logs = self.bench.folder()
        BANNER.write(logs, YOUNG_FILES, SMALL_LINES, start=FIRST_FREE - YOUNG_FILES * QUARTER_HOUR)
        return self.loaded(f"a young home of {YOUNG_FILES} files", logs)

    @cached_property
    def year_old(self) -> LoadedHome:
        count = self.bench.scaled(FILES_IN_A_YEAR)
        return self.loaded(f"a home of {count:,} files", quiet_files(count))

    @cached_property
    def busy(self) -> LoadedHome:
        lines = self.bench.scaled(BUSY_EVENTS // SLOTS_FILLED)
        return self.loaded(f"a home with {lines * SLOTS_FILLED:,} events that day", busy_files(lines))

    def loaded(self, title: str, logs: Path) -> LoadedHome:
        url = self.bench.mariadb.new_database()
        home = LoadedHome(self.bench, title, self.bench.folder(), url)
        shutil.copytree(logs, home.inbox)
        (home.folder / SETTINGS_FILE).write_text(f"mysql_url = {json.dumps(url)}\n")
        self.bench.report(f"First load of {title}", home.command("run"))
        # What the first load leaves for the next run is no part of the figures.
        home.command("run")
        return home


@cache
def homes_at(scale: float) -> Homes:
    return Homes(Bench(scale, {}, KEPT_HOMES))
