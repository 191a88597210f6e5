"""The first lines of a rotated log, by which it is known under any name."""

import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path

from fr_assets.ingest.raw_file import RawFile, Refused, open_raw

# Servers behind one balancer may log the same health checks for a long time before their logs differ.
HEAD_LINES = 1000
HEAD_BYTES = 1 << 20


class RotatedMeanwhile(Refused):
    """A path no longer holds the log that it was taken for. That is no fault: the next scan finds the log."""


def first_lines(path: Path, most: int) -> tuple[list[bytes], bytes]:
    """The first whole lines, and the start of one that has no end in the file or within `HEAD_BYTES`."""
    lines: list[bytes] = []
    with open_raw(path, is_live=True) as raw:
        while len(lines) < most and (line := raw.readline(HEAD_BYTES - raw.size)):
            if not line.endswith(b"\n"):
                return lines, line
            lines.append(line.rstrip(b"\r\n").removeprefix(b"\xef\xbb\xbf"))
    return lines, b""


def head_of(lines: Sequence[bytes]) -> bytes:
    """Two bytes of a running checksum for each line. So the head of a log starts with that of any earlier version."""
    sums = accumulate(lines, lambda checksum, line: zlib.crc32(line + b"\n", checksum), initial=0)
    return b"".join((each & 0xFFFF).to_bytes(2) for each in sums)[2:]


def are_of_one_log(head: bytes, other: bytes) -> bool:
    return head.startswith(other) or other.startswith(head)


@contextmanager
def open_log(path: Path, head: bytes | None) -> Iterator[RawFile]:
    """As `open_raw`. With a head, it is a rotated log, and must still start so when it has been read."""
    try:
        with open_raw(path, is_live=head is not None) as raw:
            yield raw
        if head is not None and not head_of(first_lines(path, HEAD_LINES)[0]).startswith(head):
            raise RotatedMeanwhile("it was rotated while it was read")
    except Refused as refusal:
        if head is not None and not path.exists():
            raise RotatedMeanwhile(str(refusal)) from None
        raise
