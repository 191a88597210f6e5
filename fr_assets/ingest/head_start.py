"""Parsing a command's first batch while Dagster starts, which takes seconds on one core and leaves the others idle.

This writes to a scratch folder alone. The ingest step still decides what to load, and commits it.
"""

import shutil
import tempfile
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from fr_assets.home import Home
from fr_assets.ingest.inbox import Arrival
from fr_assets.ingest.parse import Reading, parse
from fr_assets.ingest.source import Source
from resources import duck


class HeadStart:
    def __init__(self, home: Home, source: Source, arrivals: Sequence[Arrival]) -> None:
        """Starts on files of which there is one copy each."""
        self.source = source
        self.clock = datetime.now(UTC).replace(tzinfo=None)
        self.signatures = {each.filename: each.signature for each in arrivals}
        self._readings = [Reading(each.filename, Path(*each.copies), each.facts) for each in arrivals]
        self._progress: Callable[[str], None] = lambda _: None
        self._stopping = False
        with ExitStack() as opened:
            scratch = Path(opened.enter_context(tempfile.TemporaryDirectory(dir=home.scratch)))
            self._folder = scratch / "pieces"
            self._folder.mkdir()
            self._connection = opened.enter_context(duck.connect(home.settings.memory_limit, scratch / "spill"))
            self._parsing = opened.enter_context(ThreadPoolExecutor(1)).submit(
                parse, self._connection, source, self._readings, self.clock, self._folder, self._progress_until_stopped
            )
            opened.callback(self._stop)
            self._opened = opened.pop_all()

    def still_holds(self, to_read: Iterable[Arrival]) -> bool:
        """Whether all its files are to be read, and are as they were before it opened them."""
        return self.signatures.items() <= {(each.filename, each.signature) for each in to_read}

    def finish(self, staging: Path, progress: Callable[[str], None]) -> list[Reading]:
        """Waits, and moves the pieces to the lake's `staging`. Raises what `parse` raised."""
        self._progress = progress
        try:
            self._parsing.result()
            moved = Path(shutil.move(self._folder, staging))
        finally:
            self.close()
        for reading in self._readings:
            reading.pieces = [replace(p, file=moved / p.file.relative_to(self._folder)) for p in reading.pieces]
        return self._readings

    def close(self) -> None:
        self._opened.close()

    def _stop(self) -> None:
        self._stopping = True
        # An interrupt between two queries is lost.
        while not wait([self._parsing], timeout=0.05).done:
            self._connection.interrupt()

    def _progress_until_stopped(self, text: str) -> None:
        if self._stopping:
            raise KeyboardInterrupt
        self._progress(text)
