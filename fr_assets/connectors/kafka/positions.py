"""How far each partition has been read, which follows from its newest raw file, in the inbox or in the ledger."""

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import sqlalchemy as sa

from fr_assets.connectors.kafka.names import Segment, segment_named, start_of_partition
from fr_assets.home import Home
from fr_assets.ingest.raw_file import COMPRESSION_SUFFIXES, Refused, filename_of, open_raw
from fr_assets.ingest.source import Source
from fr_assets.ingest.tables import REJECTED_LINES
from fr_assets.resources.errors import StoreError
from fr_assets.resources.health_record import Topic
from fr_assets.resources.ledger import FileState, files, starting_with


@dataclass(frozen=True)
class Position:
    """It is noted in the ledger, to spare counting the lines of the newest file, and for when that is deleted."""

    # The next to be read. It may be past the last line, since the end of a transaction takes an offset too.
    offset: int
    filename: str | None = None
    # The bytes of that file's whole lines; those lines; and those of them that are not blank.
    size: int = 0
    lines: int = 0
    messages: int = 0
    # When it last caught up with the broker, and when it last got a message that was new then.
    caught_up_at: float = 0
    live_at: float = 0
    # The offset that it had reached when the broker was found to have fewer.
    broker_fell_behind: int | None = None

    @property
    def segment(self) -> Segment | None:
        return segment_named(self.filename) if self.filename else None


class StoredTopic:
    """What a home has of one topic."""

    def __init__(self, home: Home, source: Source, folder: Path, start: str, topic_id: str) -> None:
        self.home, self.source, self.folder, self.start, self.topic_id = home, source, folder, start, topic_id
        self.noted = noted_positions(home, f"{start}{topic_id}.")
        self._present: list[str] = []
        with suppress(FileNotFoundError):
            self._present = [name for name in map(filename_of, os.listdir(folder)) if name.startswith(start)]  # noqa: PTH208

    def series(self, partition: int) -> str:
        return start_of_partition(self.start, self.topic_id, partition)

    def position(self, partition: int) -> Position | None:
        """None if nothing is known of the partition."""
        series = self.series(partition)
        noted, in_ledger = self.noted.get(series), starting_with(files.c.filename, series)
        names = [name for (name,) in self.home.ledger.select(sa.select(sa.func.max(files.c.filename)).where(in_ledger))]
        names += [name for name in self._present if name.startswith(series)]
        if not (newest := max((name for name in names if name and segment_named(name)), default=None)):
            # The only file was deleted before it was loaded, if there was one.
            return Position(noted.segment.offset) if noted and noted.segment else noted
        record, plain = self.home.ledger.files_named([newest]).get(newest), self.folder / newest
        if noted and noted.filename == newest:
            with suppress(FileNotFoundError):
                if plain.stat().st_size == noted.size:
                    return noted
            if record and record.lines == noted.messages and not plain.exists():
                return noted
        return self._counted(newest, noted or Position(0))

    def _counted(self, filename: str, earlier: Position) -> Position:
        """A file that is gone counts as empty, so that it is fetched again."""
        size = lines = messages = 0
        if path := self.path_of(filename):
            try:
                with open_raw(path) as raw:
                    while (line := raw.readline(-1)).endswith(b"\n"):
                        size, lines, messages = size + len(line), lines + 1, messages + (line != b"\n")
            except Refused as refusal:
                if not self.home.lake.has_writer() or self.home.lake.is_writer:
                    raise StoreError(f"Cannot tell how far {path} goes, since {refusal}: delete it.") from None
        segment = segment_named(filename)
        offset = lines + (segment.offset if segment else 0)
        return replace(earlier, offset=offset, filename=filename, size=size, lines=lines, messages=messages)

    def path_of(self, filename: str) -> Path | None:
        paths = (self.folder / f"{filename}{suffix}" for suffix in ("", *COMPRESSION_SUFFIXES))
        return next((path for path in paths if path.exists()), None)

    def can_grow(self, position: Position) -> bool:
        """False also where a longer file would bring back rows that were retracted or purged."""
        segment, ledger = position.segment, self.home.ledger
        if not segment or segment.lost or (position.size and not (self.folder / segment.filename).exists()):
            return False
        record = ledger.files_named([segment.filename]).get(segment.filename)
        is_purged = ledger.purged_owners([*self.source.outputs, REJECTED_LINES], [segment.filename])
        return not position.size or not (is_purged or (record and record.state == FileState.RETRACTED))

    def plain_files_before(self, position: Position) -> list[Path]:
        segment = position.segment
        series = self.series(segment.partition) if segment else None
        earlier = (
            name for name in self._present if series and name.startswith(series) and name < str(position.filename)
        )
        return [path for name in sorted(set(earlier)) if (path := self.folder / name).exists() and path.stat().st_size]

    def note(self, positions: dict[int, Position]) -> None:
        self.home.health.note(Topic.FEEDS, {self.series(n): json.dumps(asdict(each)) for n, each in positions.items()})


def noted_positions(home: Home, start: str) -> dict[str, Position]:
    notes = home.health.notes(Topic.FEEDS).items()
    return {series: Position(**json.loads(value)) for series, value in notes if series.startswith(start)}
