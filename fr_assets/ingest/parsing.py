"""Parsing a batch of files in a thread, while Dagster starts or the batch before is committed."""

import shutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from fr_assets.ingest.inbox import Arrival
from fr_assets.ingest.parse import Reading, parse
from fr_assets.ingest.source import Source
from resources import duck
from resources.ledger import Outcome, Sighting

# Files to read, each with the sightings of its copies so far.
Files = list[tuple[Arrival, list[Sighting]]]


class Parsing:
    """Starts at once, and writes to its own `folder` alone, so that it can be closed at any time without a trace."""

    def __init__(
        self,
        database: duck.Connection,
        folder: AbstractContextManager[Path | str],
        source: Source,
        files: Files,
        progress: Callable[[str], None] = lambda _: None,
    ) -> None:
        self.source, self.files, self.progress = source, files, progress
        self.readings = [Reading(each.filename, _usable_copy(seen), each.facts) for each, seen in files]
        self.clock = datetime.now(UTC).replace(tzinfo=None)
        self._stopping = False
        with ExitStack() as opened:
            self._pieces = Path(opened.enter_context(folder), "pieces")
            self._pieces.mkdir()
            self._cursor = opened.enter_context(database.cursor())
            self._parsed = opened.enter_context(ThreadPoolExecutor(1)).submit(
                parse, self._cursor, source, self.readings, self.clock, self._pieces, self._progress_until_stopped
            )
            opened.callback(self._stop)
            self._opened = opened.pop_all()

    def still_holds(self, to_read: Files) -> bool:
        """Whether all its files are to be read, and neither they nor their records have changed since it started."""
        wanted = {arrival.filename: (seen, arrival.record) for arrival, seen in to_read}
        return all(wanted.get(arrival.filename) == (seen, arrival.record) for arrival, seen in self.files)

    def wait(self) -> None:
        """Returns once the batch is parsed or has failed, and DuckDB no longer holds its rows."""
        wait([self._parsed])
        self._cursor.close()

    def move_to(self, staging: Path) -> None:
        """Puts the readings' pieces where the lake can commit them. Raises what `parse` raised."""
        self._parsed.result()
        moved = Path(shutil.move(self._pieces, staging))
        for reading in self.readings:
            reading.pieces = [replace(p, file=moved / p.file.relative_to(self._pieces)) for p in reading.pieces]

    def close(self) -> None:
        self._opened.close()

    def _stop(self) -> None:
        self._stopping = True
        # An interrupt between two queries is lost.
        while not wait([self._parsed], timeout=0.05).done:
            self._cursor.interrupt()

    def _progress_until_stopped(self, text: str) -> None:
        if self._stopping:
            raise KeyboardInterrupt
        self.progress(text)


def _usable_copy(seen: list[Sighting]) -> Path:
    return Path(next(each.path for each in seen if each.outcome == Outcome.ACCEPTED))
