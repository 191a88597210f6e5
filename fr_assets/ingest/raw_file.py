"""Opening a raw file: decompression, the hash of its content, and the faults for which it is refused."""

import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

import xxhash

from fr_assets.ingest.bzip2 import ParallelBzip2

FIRST_BYTES = {".gz": rb"\x1f\x8b", ".bz2": rb"BZh\d1AY&SY", ".xz": rb"\xfd7zXZ", ".zst": rb"\x28\xb5\x2f\xfd"}
COMPRESSION_SUFFIXES = tuple(FIRST_BYTES)
BLOCK_BYTES = 2 << 20
# Real logs expand 5 to 20 times.
USUAL_EXPANSION = 10
# Against decompression bombs: a file is refused once it exceeds both limits.
MAX_EXPANSION = 200
FREE_EXPANSION_BYTES = 1 << 30
# A bzip2 file above this size is worth decompressing on several cores.
PARALLEL_BZIP2_BYTES = 1 << 20
# Starts the cause of a refusal that may be temporary, and so is retried.
UNREADABLE = "it cannot be read"
# The name of a file that a feed wrote, for any source whose records are lines.
FEED_NAME = re.compile(r"(?P<prefix>\w+)@.+\.(?P<stamp>\d{8})(?:\.sampled(?P<rate>\d+))?\.feed")


class Refused(Exception):
    """A raw file cannot be loaded, for the given cause. Other files are still processed."""


def filename_of(path: str) -> str:
    """The name that identifies a raw file: without its folder and compression suffix."""
    name = os.path.basename(path)  # noqa: PTH119 (Path is several times slower, over a whole inbox)
    return name.rpartition(".")[0] if name.endswith(COMPRESSION_SUFFIXES) else name


def is_from_feed(filename: str) -> bool:
    return filename.endswith(".feed") and bool(FEED_NAME.fullmatch(filename))


def state_of(status: os.stat_result) -> tuple[int, ...]:
    """Differs after any write, even one that restores the size and the modification time."""
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


class RawFile:
    """The decompressed bytes of a file, hashed as they are read."""

    def __init__(self, path: Path, stream: io.BufferedReader, size: int) -> None:
        self.path = path
        self.is_compressed = path.name.endswith(COMPRESSION_SUFFIXES)
        self.ends_in_line_feed = False
        # The bytes that have been read, and the lines that a reader of text has found in them, blank ones too.
        self.size = self.lines = 0
        self._stream = stream
        self._hash = xxhash.xxh3_128()
        self._bytes_allowed = max(FREE_EXPANSION_BYTES, size * MAX_EXPANSION)
        # The part of the stream that counts.
        self._start = 0
        self._stop: int | None = None

    def take_as_it_stands(self, size: int) -> None:
        """For a log that a server has open: leaves out what is added from now on, and the zeros at its start.

        Those are the hole that a writer leaves if it goes on at its old position after the file was truncated.
        """
        with _refuse_on_read_error():
            while (block := self._stream.peek(BLOCK_BYTES)).startswith(b"\0"):
                zeros = len(self._stream.read(len(block) - len(block.lstrip(b"\0"))))
                self._start += zeros
                self.count_against_limit(zeros)
        self._stop = None if self.is_compressed else size

    def _at_most(self, size: int) -> int:
        return size if self._stop is None else max(0, min(size, self._stop - self._start - self.size))

    def read(self, size: int = BLOCK_BYTES) -> bytes:
        with _refuse_on_read_error():
            return self._count(self._stream.read(self._at_most(size)))

    def readline(self, limit: int) -> bytes:
        with _refuse_on_read_error():
            return self._count(self._stream.readline(self._at_most(limit)))

    def skip(self, size: int, content: str, lines: int) -> bool:
        """Goes past the beginning of a plain file, if that has this content. Else stays at the start."""
        if self.content_up_to(size) == content:
            self.lines = lines
            return True
        self._stream.seek(self._start)
        self._hash.reset()
        self.size = 0
        return False

    def _count(self, data: bytes) -> bytes:
        if data:
            self.ends_in_line_feed = data.endswith(b"\n")
        self.size += len(data)
        self._hash.update(data)
        self.count_against_limit(len(data))
        return data

    def count_against_limit(self, size: int) -> None:
        self._bytes_allowed -= size
        if self._bytes_allowed < 0:
            raise Refused(f"it expands to over 1 GiB and over {MAX_EXPANSION} times its size, as no real log does")

    def content(self) -> str:
        """The hash of the content. Reads to the end first, which also verifies the compression checksums."""
        return self.content_up_to(sys.maxsize)

    def content_up_to(self, size: int) -> str:
        while self.size < size and self.read(min(size - self.size, BLOCK_BYTES)):
            pass
        return self._hash.hexdigest()


@contextmanager
def open_raw(path: Path, is_live: bool = False) -> Iterator[RawFile]:
    """A live file may grow while it is read."""
    with ExitStack() as opened:
        with _refuse_on_read_error():
            file = opened.enter_context(path.open("rb"))
            before = os.fstat(file.fileno())
            if not before.st_size and path.name.endswith(COMPRESSION_SUFFIXES):
                raise EOFError
            _refuse_wrong_suffix(path, file.peek())
            stream = opened.enter_context(_decompressed(path, file, before.st_size))
        raw = RawFile(path, stream, before.st_size)
        if is_live:
            raw.take_as_it_stands(before.st_size)
        try:
            yield raw
        finally:
            # ctime is not compared, since log rotation by renaming changes it and does no harm.
            after = os.fstat(file.fileno())
            if not is_live and (after.st_size, after.st_mtime_ns) != (before.st_size, before.st_mtime_ns):
                raise Refused("it changed while it was read, so it is still being written")


def content_of(path: Path) -> str:
    with open_raw(path) as raw:
        return raw.content()


def _refuse_wrong_suffix(path: Path, start: bytes) -> None:
    """Read as text, a compressed file would give only invalid lines, and they would replace its loaded rows."""
    for suffix, pattern in FIRST_BYTES.items():
        if re.match(pattern, start) and not path.name.endswith(suffix):
            raise Refused(f"it is compressed as {suffix}, so its name must end in {suffix}")


def _decompressed(path: Path, file: IO[bytes], size: int) -> Any:
    from xopen import xopen

    if path.suffix == ".bz2" and size > PARALLEL_BZIP2_BYTES:
        return io.BufferedReader(ParallelBzip2(file, size))
    # No subprocess, since it would report damage only through its exit status.
    return xopen(file, "rb", threads=0) if path.name.endswith(COMPRESSION_SUFFIXES) else file


@contextmanager
def _refuse_on_read_error() -> Iterator[None]:
    try:
        yield
    except EOFError:
        raise Refused("it is truncated, or still being written") from None
    except (Refused, MemoryError):
        raise
    except Exception as error:  # each decompressor has exceptions of its own
        if isinstance(error, OSError) and error.strerror:
            raise Refused(f"{UNREADABLE} ({error.strerror})") from None
        raise Refused(f"it is damaged ({error})") from None
