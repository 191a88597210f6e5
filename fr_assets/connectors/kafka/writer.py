"""Adding one partition's messages to its raw files.

Where a file ends depends on the messages alone. So a home that is restored from a backup makes the same files again,
and they replace their earlier selves in MySQL instead of counting beside them.
"""

import os
import shutil
import time
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from typing import IO, Any

from xopen import xopen

from fr_assets.connectors.kafka.names import Segment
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
    def __init__(self, stored: StoredTopic, partition: int, position: Position, rate: int | None) -> None:
        self._stored, self._partition, self._rate = stored, partition, rate
        self.position = position
        self._file: IO[bytes] | None = None
        # A new file gets its name once it is on disk, so that no name stands for lines that a crash has lost.
        self._unnamed = stored.folder / f".new-{partition}"
        self._last_sent = self._end_offset = self._end_time = 0
        # A file that is fetched again keeps the rate in its name.
        segment = position.segment
        if segment and stored.can_grow(position) and (segment.rate == rate or not position.size):
            self._take_up(segment)
        for path in stored.plain_files_before(position):
            _compress(path)

    def _take_up(self, segment: Segment) -> None:
        self._segment, self._lines, self._messages = segment, self.position.lines, self.position.messages
        self._end_offset = (segment.offset // OFFSETS_PER_FILE + 1) * OFFSETS_PER_FILE
        next_day = ((segment.day - EPOCH).days + 1) * DAY_MILLISECONDS
        self._end_time = next_day if segment.day < LAST_DAY else 2**63

    def add(self, message: Any) -> None:
        offset, self._last_sent = message.offset(), message.timestamp()[1]
        if offset >= self._end_offset or self._last_sent >= self._end_time:
            self._start_file(offset)
        file, without_message = self._file or self._open(), offset - self._segment.offset - self._lines
        file.write(b"\n" * without_message + as_line(message.value()) + b"\n")
        self._lines += without_message + 1
        self._messages += 1

    def _start_file(self, offset: int) -> None:
        is_new = self._file is not None and not self.position.size
        self.flush()
        if is_new:
            # Never loaded, so it is read whole in any case. Another is compressed once its last lines are loaded.
            _compress(self._stored.folder / self._segment.filename)
        days = min(max(self._last_sent // DAY_MILLISECONDS, (FIRST_DAY - EPOCH).days), (LAST_DAY - EPOCH).days)
        segment = self._new_segment(offset, EPOCH + timedelta(days=days))
        self.position = replace(self.position, offset=offset, size=0, lines=0, messages=0, filename=segment.filename)
        self._take_up(segment)

    def _new_segment(self, offset: int, day: date) -> Segment:
        return Segment(self._stored.start, self._stored.topic_id, self._partition, offset, day, self._rate)

    def _open(self) -> IO[bytes]:
        self._file = (self._stored.folder / self._segment.filename if self.position.size else self._unnamed).open("ab")
        # Drops a line that a crash left unfinished.
        self._file.truncate(self.position.size)
        return self._file

    def flush(self) -> None:
        """Makes all that was added last, and brings `position` up to date."""
        if not (file := self._file):
            return
        self._file, path = None, self._stored.folder / self._segment.filename
        with file:
            file.flush()
            os.fsync(file.fileno())
        if not self.position.size:
            self._unnamed.replace(path)
            sync(self._stored.home.inbox, [path.parent])
        is_live = time.time() - self._last_sent / 1000 < LIVE_SECONDS
        self.position = replace(
            self.position,
            offset=self._segment.offset + self._lines,
            size=path.stat().st_size,
            lines=self._lines,
            messages=self._messages,
            live_at=time.time() if is_live else self.position.live_at,
        )

    def skip_lost(self, oldest: int, today: date) -> None:
        """Goes on from the broker's oldest offset, and leaves a file that says how many were lost."""
        marker = replace(self._new_segment(oldest, today), rate=None, lost=oldest - self.position.offset)
        (self._stored.folder / marker.filename).touch()
        sync(self._stored.home.inbox, [self._stored.folder])
        self.position = replace(self.position, offset=oldest, filename=marker.filename, size=0, lines=0, messages=0)
        self._end_offset = 0


def _compress(path: Path) -> None:
    """A crash may leave both copies, which count as one file."""
    unfinished = path.with_name(".compressing.zst")
    with path.open("rb") as plain, xopen(unfinished, "wb", compresslevel=1, threads=0) as compressed:
        shutil.copyfileobj(plain, compressed, 1 << 20)
    sync(unfinished, [unfinished])
    unfinished.replace(path.with_name(f"{path.name}.zst"))
    sync(path.parent, [path.parent])
    path.unlink()
