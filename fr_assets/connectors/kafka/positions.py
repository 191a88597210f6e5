"""What has been read of each partition, which follows from its raw files, in the inbox or in the ledger."""

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from fr_assets.connectors.kafka.names import NAME, FileName, parse_name, start_of_partition
from fr_assets.home import Home
from fr_assets.ingest.raw_file import COMPRESSION_SUFFIXES, Refused, filename_of, open_raw
from fr_assets.ingest.source import Source
from fr_assets.ingest.tables import REJECTED_LINES
from fr_assets.resources.errors import StoreError
from fr_assets.resources.health_record import Topic
from fr_assets.resources.ledger import starting_with
from fr_assets.resources.ledger_schema import FileRecord, FileState, files


@dataclass(frozen=True)
class Position:
    """It is noted in the ledger, to spare counting the lines of the newest file, and looking at old ones."""

    # The next to be read. It may be past the last line, since the end of a transaction takes an offset too.
    offset: int
    # All before this offset is loaded, or is not wanted.
    settled: int
    filename: str | None = None
    # That file's whole lines, and their bytes.
    lines: int = 0
    size: int = 0
    # When it last caught up with the broker, and when it last got a message that was new then.
    caught_up_at: float = 0
    live_at: float = 0
    # The offset that it had reached when the broker was found to have fewer.
    broker_fell_behind: int | None = None

    @property
    def name(self) -> FileName | None:
        return parse_name(self.filename) if self.filename else None

    @property
    def end(self) -> int:
        """The first offset that no file accounts for."""
        return name.offset + self.lines if (name := self.name) else self.settled

    def after(self, filename: str, lines: int = 0, size: int = 0) -> "Position":
        return replace(self, offset=parse_name(filename).offset + lines, filename=filename, lines=lines, size=size)


@dataclass(frozen=True)
class Hole:
    """Offsets between two files, whose own file was deleted before it was loaded."""

    start: Position
    stop: int


class StoredTopic:
    """What a home has of one topic."""

    def __init__(self, home: Home, source: Source, folder: Path, start: str, topic_id: str) -> None:
        self.home, self.source, self.folder, self.start, self.topic_id = home, source, folder, start, topic_id
        self.noted = noted_positions(home, f"{start}{topic_id}.")
        self._listed: list[str] = []
        with suppress(FileNotFoundError):
            self._listed = os.listdir(folder)  # noqa: PTH208 (Path is several times slower)

    def series(self, partition: int) -> str:
        return start_of_partition(self.start, self.topic_id, partition)

    def _unsettled(self, partition: int, settled: int) -> dict[str, FileRecord | None]:
        """The partition's files from this offset on, in order, with the records of those that were loaded."""
        series = self.series(partition)
        first = f"{series}{settled:013}"
        in_series = starting_with(files.c.filename, series)
        loaded = self.home.ledger.files(None, files.c.filename >= first, in_series)
        present = (filename_of(name) for name in self._listed if name >= first and name.startswith(series))
        return {name: loaded.get(name) for name in sorted({*loaded, *present}) if NAME.fullmatch(name)}

    def position(self, partition: int, first_wanted: int) -> Position:
        noted = self.noted.get(self.series(partition))
        if unsettled := self._unsettled(partition, noted.settled if noted else 0):
            newest = max(unsettled)
            return self._end_of(newest, unsettled[newest], noted or Position(first_wanted, first_wanted))
        if noted and noted.filename:
            return replace(noted, offset=noted.settled, filename=None, lines=0, size=0)
        return noted or Position(first_wanted, first_wanted)

    def _end_of(self, filename: str, record: FileRecord | None, noted: Position) -> Position:
        path, loaded_lines = self._path_of(filename), record.last_line if record else None
        if noted.filename == filename:
            with suppress(FileNotFoundError):
                if (self.folder / filename).stat().st_size == noted.size:
                    return noted
            if noted.lines == loaded_lines and (not path or path.name != filename):
                return noted
        return noted.after(filename, *(self._lines_and_size(path) if path else [loaded_lines or 0]))

    def _lines_and_size(self, path: Path) -> tuple[int, int]:
        lines = size = 0
        try:
            with open_raw(path) as raw:
                while (line := raw.readline(-1)).endswith(b"\n"):
                    lines, size = lines + 1, size + len(line)
        except Refused as refusal:
            if not self.home.lake.has_writer() or self.home.lake.is_writer:
                raise StoreError(f"Cannot tell how far {path} goes, since {refusal}: delete it.") from None
        return lines, size

    def _path_of(self, filename: str) -> Path | None:
        paths = (self.folder / f"{filename}{suffix}" for suffix in ("", *COMPRESSION_SUFFIXES))
        return next((path for path in paths if path.exists()), None)

    def holes(self, partition: int, settled: int) -> tuple[list[Hole], int]:
        """Those from a settled offset on, and how far all is settled now. One shows once the file before is loaded."""
        holes, is_whole = [], True
        previous: FileRecord | None = None
        # Where the files so far end. None after one that is not loaded yet.
        known: Position | None = Position(settled, settled)
        for filename, record in self._unsettled(partition, settled).items():
            name = parse_name(filename)
            if known and known.end < name.accounts_from:
                is_whole = False
                start = self._end_of(previous.filename, previous, Position(settled, settled)) if previous else known
                holes += [Hole(start, name.accounts_from)] if start.end < name.accounts_from else []
            if is_whole := is_whole and record is not None:
                settled = name.offset
            previous, known = record, Position(settled, settled).after(filename, record.last_line) if record else None
        return holes, settled

    def where_to_go_on(self, position: Position, rate: int | None, oldest: int) -> tuple[Position, bool]:
        """The position, and whether its file may grow. A new file never takes offsets that are already loaded."""
        if not (filename := position.filename):
            return position, False
        record = self.home.ledger.files_named([filename]).get(filename)
        loaded_lines = record.last_line if record else 0
        # A longer file would bring these rows back.
        is_taken_out = (record and record.state == FileState.RETRACTED) or self.home.ledger.purged_owners(
            [*self.source.outputs, REJECTED_LINES], [filename]
        )
        is_open = (position.lines or loaded_lines) and (self.folder / filename).exists() and not is_taken_out
        if is_open and parse_name(filename).rate == rate and position.offset >= oldest:
            return position, True
        return position.after(
            filename, loaded_lines, position.size
        ) if loaded_lines > position.lines else position, False

    def plain_files_before(self, partition: int, position: Position) -> list[Path]:
        series, newest = self.series(partition), position.filename or ""
        plain = (name for name in self._listed if name.endswith(".feed") and name.startswith(series) and name < newest)
        return [path for name in sorted(plain) if (path := self.folder / name).exists() and path.stat().st_size]

    def note(self, positions: dict[int, Position]) -> None:
        self.home.health.note(Topic.FEEDS, {self.series(n): json.dumps(asdict(each)) for n, each in positions.items()})


def noted_positions(home: Home, start: str) -> dict[str, Position]:
    notes = home.health.notes(Topic.FEEDS).items()
    return {series: Position(**json.loads(value)) for series, value in notes if series.startswith(start)}
