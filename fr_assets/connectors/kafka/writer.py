"""Adding one partition's messages to its raw files.

Where a file ends depends on the messages alone. So a home that is restored from a backup makes the same files again,
and they replace their earlier selves in MySQL instead of counting beside them.
"""

import os
import shutil
import time
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import IO, Any

from xopen import xopen

from fr_assets.connectors.kafka.names import FileName, parse_name
from fr_assets.connectors.kafka.positions import Position, StoredTopic
from fr_assets.ingest.stand_ins import as_line
from fr_assets.resources.folders import sync

# A file ends at each multiple of this, and before the first message of a later day than its own first.
OFFSETS_PER_FILE = 250_000
DAY_MILLISECONDS = 24 * 60 * 60 * 1000
EPOCH, FIRST_DAY, LAST_DAY = date(1970, 1, 1), date(2000, 1, 1), date(2099, 12, 31)
# A message that is read within this time of being sent shows that its topic is live.
LIVE_SECONDS = 60 * 60


class PartitionWriter:
    def __init__(self, stored: StoredTopic, partition: int, position: Position, rate: int | None, oldest: int) -> None:
        """`oldest` is the first offset that the broker still has."""
        self._stored, self._partition, self._rate = stored, partition, rate
        self.position, may_grow = stored.where_to_go_on(position, rate, oldest)
        self._file: IO[bytes] | None = None
        # A new file gets its name once it is on disk, so that no name stands for lines that a crash has lost.
        self._unnamed, self._is_new = stored.folder / f".new-{partition}", False
        # The offset of the next line, and when the last message was sent.
        self._next_offset, self._last_sent = self.position.end, 0
        # A message from this offset or time on needs another file. With these, the very next one does.
        self._end_offset = self._end_time = 0
        if may_grow and (name := self.position.name):
            self._set_ends(name)
        if self.position.offset < oldest:
            self.pass_over(oldest, is_lost=True)

    def _set_ends(self, name: FileName) -> None:
        self._end_offset = (name.offset // OFFSETS_PER_FILE + 1) * OFFSETS_PER_FILE
        self._end_time = ((name.day - EPOCH).days + 1) * DAY_MILLISECONDS if name.day < LAST_DAY else 2**63

    @property
    def _path(self) -> Path:
        return self._stored.folder / str(self.position.filename)

    def add(self, message: Any) -> None:
        offset, self._last_sent = message.offset(), message.timestamp()[1]
        if offset >= self._end_offset or self._last_sent >= self._end_time:
            self._start_file(offset)
        blank_lines = b"\n" * (offset - self._next_offset)
        (self._file or self._open()).write(blank_lines + as_line(message.value()) + b"\n")
        self._next_offset = offset + 1

    def _start_file(self, offset: int) -> None:
        was_new = self._is_new
        self.flush()
        if was_new:
            # Never loaded, so it is read whole in any case. Another is compressed once its last lines are loaded.
            compress(self._path)
        days = min(max(self._last_sent // DAY_MILLISECONDS, (FIRST_DAY - EPOCH).days), (LAST_DAY - EPOCH).days)
        self._set_ends(self._name_file(offset, EPOCH + timedelta(days=days)))
        self._is_new = True

    def _name_file(self, offset: int, day: date, is_lost: bool = False) -> FileName:
        place = self._stored.start, self._stored.topic_id, self._partition, offset
        name = FileName(*place, day, self._rate, offset - self.position.end, is_lost)
        self.position, self._next_offset = self.position.after(str(name)), offset
        return name

    def _open(self) -> IO[bytes]:
        self._file = (self._unnamed if self._is_new else self._path).open("ab")
        # Drops a line that a crash left unfinished.
        self._file.truncate(self.position.size)
        return self._file

    def flush(self) -> None:
        """Makes all that was added last, and brings `position` up to date."""
        if not (file := self._file):
            return
        self._file, path = None, self._path
        with file:
            file.flush()
            os.fsync(file.fileno())
        if self._is_new:
            self._unnamed.replace(path)
            sync(self._stored.home.inbox, [path.parent])
            self._is_new = False
        lines = self._next_offset - parse_name(path.name).offset
        self.position = self.position.after(path.name, lines, path.stat().st_size)
        if time.time() - self._last_sent / 1000 < LIVE_SECONDS:
            self.position = replace(self.position, live_at=time.time())

    def pass_over(self, offset: int, *, is_lost: bool) -> None:
        """Goes on from this offset, and leaves an empty file that accounts for those before it."""
        self._name_file(offset, datetime.now(UTC).date(), is_lost)
        self._path.touch()
        sync(self._stored.home.inbox, [self._stored.folder])
        self._end_offset = 0


def compress(path: Path) -> None:
    """A crash may leave both copies, which count as one file."""
    unfinished = path.with_name(".compressing.zst")
    with path.open("rb") as plain, xopen(unfinished, "wb", compresslevel=1, threads=0) as compressed:
        shutil.copyfileobj(plain, compressed, 1 << 20)
    sync(unfinished, [unfinished])
    unfinished.replace(path.with_name(f"{path.name}.zst"))
    sync(path.parent, [path.parent])
    path.unlink()
