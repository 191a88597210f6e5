"""How a feed writes a record that would not be one line of a raw file: as a line that every reader rejects."""

import re

from fr_assets.ingest.raw_file import FIRST_BYTES

# ASCII's substitute character. The reason follows, and after a tab the record.
STAND_IN = "\x1a"
EMPTY, SEVERAL_LINES, NOT_TEXT = REASONS = ("record is empty", "record has several lines", "record is not text")
# As the first line, a compressed record would have its whole file refused.
_LOOKS_COMPRESSED = re.compile(b"|".join([*FIRST_BYTES.values(), STAND_IN.encode()]))
# What nearly every record starts with, and none that is blank or compressed.
_USUAL_STARTS = frozenset(range(ord("!"), ord("~") + 1)) - set(b"B(")


def as_line(record: bytes | None) -> bytes:
    """Without a line end."""
    if record and record[0] in _USUAL_STARTS and b"\n" not in record:
        return record
    line = (record or b"").removesuffix(b"\n")
    if not line.decode("utf-8-sig", errors="replace").strip():
        return _stand_in(EMPTY, b"")
    if _LOOKS_COMPRESSED.match(line):
        return _stand_in(NOT_TEXT, line)
    return _stand_in(SEVERAL_LINES, line) if b"\n" in line else line


def _stand_in(reason: str, record: bytes) -> bytes:
    return f"{STAND_IN}{reason}\t".encode() + record.replace(b"\n", b"\\n")


def read_stand_in(line: str) -> tuple[str, str | None]:
    """The record and why it is rejected; or the line itself, and None."""
    reason, _, record = line.removeprefix(STAND_IN).partition("\t")
    return (record, reason) if line.startswith(STAND_IN) and reason in REASONS else (line, None)
