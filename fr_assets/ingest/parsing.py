"""Parsing a batch of files in a thread, while Dagster starts or the batch before is committed."""

import shutil
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from fr_assets.ingest.inbox import Arrival
from fr_assets.ingest.parse import Reading, parse
from fr_assets.ingest.raw_file import UNREADABLE
from fr_assets.ingest.source import Source
from resources import duck
from resources.ledger import Outcome, Sighting

# Files to read, each with the sightings of its copies so far.
Files = list[tuple[Arrival, list[Sighting]]]


class Parsing:
    """Starts at once, and writes to its own `folder` alone, so it can be closed at any time."""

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
        self._opened = ExitStack()
        self._cursor = self._opened.enter_context(database.cursor())
        thread = ThreadPoolExecutor(1)
        self._parsed = thread.submit(self._parse, folder)
        thread.shutdown(wait=False)

    def _parse(self, folder: AbstractContextManager[Path | str]) -> Path:
        pieces = Path(self._opened.enter_context(folder), "pieces")
        pieces.mkdir()
        parse(self._cursor, self.source, self.readings, self.clock, pieces, self._progress_until_stopped)
        return pieces

    def still_holds(self, to_read: Files) -> bool:
        """Whether all its files are to be read, and neither they nor their records have changed since it started."""
        wanted = {arrival.filename: (seen, arrival.record) for arrival, seen in to_read}
        return all(wanted.get(arrival.filename) == (seen, arrival.record) for arrival, seen in self.files)

    def succeeds(self) -> bool:
        """Waits until the batch is parsed or has failed, and frees the rows that DuckDB holds of it."""
        error = self._parsed.exception()
        self._cursor.close()
        return error is None

    def met_unreadable_file(self) -> bool:
        return any((each.refusal or "").startswith(UNREADABLE) for each in self.readings)

    def move_to(self, staging: Path) -> None:
        """Waits, and puts the readings' pieces where the lake can commit them. Raises what parsing raised."""
        pieces = self._parsed.result()
        moved = Path(shutil.move(pieces, staging))
        for reading in self.readings:
            reading.pieces = [replace(each, file=moved / each.file.relative_to(pieces)) for each in reading.pieces]

    def close(self) -> None:
        self._stopping = True
        # An interrupt between two queries is lost.
        while not wait([self._parsed], timeout=0.05).done:
            self._cursor.interrupt()
        self._opened.close()

    def _progress_until_stopped(self, text: str) -> None:
        if self._stopping:
            raise KeyboardInterrupt
        self.progress(text)


def one_ahead(parsings: Iterator[Parsing]) -> Generator[Parsing, None, None]:
    """Gives each once it is done and the next is under way, and closes it afterwards.

    After one that failed the next waits, since the files of the first may be parsed again, one by one.
    """
    following = None
    try:
        while current := following or next(parsings, None):
            with closing(current):
                following = next(parsings, None) if current.succeeds() else None
                yield current
    finally:
        if following:
            following.close()


def _usable_copy(seen: list[Sighting]) -> Path:
    return Path(next(each.path for each in seen if each.outcome == Outcome.ACCEPTED))
