"""Decompressing bzip2 on several cores, without overlooking damage."""

import io
import os
import re
from itertools import pairwise
from typing import IO, Any

# The rest of a run cannot keep up with more threads, and each may hold blocks of up to 45 MB.
MAX_THREADS = 4
HEADER_BITS = 32
TRAILER_BITS = 80
# Only empty streams may lie between two streams that have blocks.
EMPTY_STREAMS = re.compile(rb"(?:BZh[1-9]\x17rE8P\x90\0{4})*")
MAX_GAP_BYTES = 1 << 20


class ParallelBzip2(io.RawIOBase):
    """Raises EOFError if the file is truncated, and another error if it is damaged."""

    def __init__(self, file: IO[bytes], size: int) -> None:
        import indexed_bzip2

        self._file, self._size = file, size
        self._reader = indexed_bzip2.IndexedBzip2FileRaw(file.fileno(), min(os.cpu_count() or 1, MAX_THREADS))

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            count: int = self._reader.readinto(buffer)
        except RuntimeError as error:
            # The library's end-of-file exception reaches Python without a message of its own.
            raise EOFError if str(error) == "std::exception" else error from None
        if not count:
            self._check_nothing_was_skipped()
        return count

    def close(self) -> None:
        if hasattr(self, "_reader"):
            self._reader.close()
        super().close()

    def _check_nothing_was_skipped(self) -> None:
        """The library checks the blocks it finds, but skips a stream's first block if that block's marker is damaged.

        A file has one or more streams. Each is a header, blocks and a trailer, padded to a whole byte.
        """
        # Where each block and trailer starts, and then the end: in bits of the file, and in bytes of the output.
        starts = sorted(self._reader.bz2reader.block_offsets().items())
        stream_end: int | None = 0
        for (bit, output), (_, next_output) in pairwise(starts):
            if stream_end is not None:
                self._check_gap(stream_end, (bit - HEADER_BITS) // 8)
            is_trailer = output == next_output
            stream_end = (bit + TRAILER_BITS + 7) // 8 if is_trailer else None
        self._check_gap(stream_end or 0, self._size)

    def _check_gap(self, start: int, end: int) -> None:
        self._file.seek(start)
        if not 0 <= end - start <= MAX_GAP_BYTES or not EMPTY_STREAMS.fullmatch(self._file.read(end - start)):
            raise ValueError(f"no whole bzip2 stream starts at byte {start:,}")
