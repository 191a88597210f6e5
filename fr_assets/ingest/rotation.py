"""Telling which rotated log a path holds.

A log is named for its first record, such as `access-20251202-0a1b2c3d4e5f`, and keeps that name while it grows, is
renamed, compressed or copied. Logs that start alike and then differ, as two servers' may, get a suffix.
"""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from fr_assets.home import Home
from fr_assets.ingest.lines import RotatedLines
from fr_assets.ingest.log_head import HEAD_BYTES, HEAD_LINES, are_of_one_log, first_lines, head_of
from fr_assets.ingest.raw_file import Refused, filename_of
from fr_assets.ingest.source import Source
from fr_assets.resources.ledger import Ledger, starting_with
from fr_assets.resources.ledger_schema import FileRecord, SeenPath, files
from fr_assets.resources.sql import fingerprint

# A file whose name is not a usual one must have a record among so many of its first lines.
LINES_TO_TELL = 10


@dataclass(frozen=True)
class LogCopy:
    log: str
    source: Source
    head: bytes
    # Known if this very file was hashed before, perhaps under another name.
    content: str | None = None


@dataclass
class FoundLogs:
    """Each by path. A path that is in none of these is not a rotated log."""

    copies: dict[str, LogCopy] = field(default_factory=dict)
    # With the cause.
    refused: dict[str, str] = field(default_factory=dict)
    unfinished: list[str] = field(default_factory=list)
    # Those without a line, with what the ledger says of the file that had their path before.
    empty: dict[str, SeenPath | None] = field(default_factory=dict)


def signature_of_copy(source: Source, status: os.stat_result) -> str:
    """Stays the same when the file is renamed, so that old logs are not read again at each rotation."""
    return fingerprint(source.rules, status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns)


def find_logs(ledger: Ledger, sources: Sequence[Source], statuses: Mapping[str, os.stat_result]) -> FoundLogs:
    """`sources` are those of rotated logs. Only a file that is new or has changed is opened."""
    found, names, seen = FoundLogs(), _Names(ledger), ledger.seen_at(statuses)
    usable = [each for each in seen.values() if each.log and each.is_usable]
    records = ledger.files_named(each.log or "" for each in usable)
    # The files that hold just what is loaded.
    loaded = {
        each.signature: record
        for each in usable
        if (record := records.get(each.log or "")) and record.content == each.content
    }
    for path, status in sorted(statuses.items()):
        for source in sources:
            if (record := loaded.get(signature_of_copy(source, status))) and record.head:
                found.copies[path] = LogCopy(record.filename, source, record.head, record.content)
        if path not in found.copies:
            _open(path, sources, names, found, seen.get(path))
    return found


def _open(path: str, sources: Sequence[Source], names: "_Names", found: FoundLogs, seen: SeenPath | None) -> None:
    is_meant = any(source.has_usual_name(filename_of(path)) for source in sources) or bool(seen and seen.log)
    try:
        if not is_meant and not _first_record(first_lines(Path(path), LINES_TO_TELL)[0], sources):
            return
        lines, unfinished = first_lines(Path(path), HEAD_LINES)
    except Refused as refusal:
        if is_meant:
            advice = (
                ". A web server's logs may be open only to a group such as adm" if "Permission" in str(refusal) else ""
            )
            found.refused[path] = f"{refusal}{advice}"
        return
    if first := _first_record(lines, sources):
        (source, index, day), head = first, head_of(lines)
        # The source's first word is stored in each log's name, so it must never change.
        start = f"{source.name.partition('_')[0]}-{day}-{fingerprint(lines[: index + 1])[:12]}"
        found.copies[path] = LogCopy(names.of(start, head, path), source, head)
    # Lines that start with # are headings.
    elif len(unfinished) == HEAD_BYTES or any(re.match(rb"\s*[^#\s]", line) for line in lines):
        formats = "; ".join(_reader_of(each).expected for each in sources)
        found.refused[path] = f"its first lines are in no known format of access logs. Expected {formats}"
    elif unfinished.strip():
        found.unfinished.append(path)
    else:
        found.empty[path] = seen


def _first_record(lines: Sequence[bytes], sources: Sequence[Source]) -> tuple[Source, int, str] | None:
    texts = [line.decode(errors="replace") for line in lines]
    return next(((each, *first) for each in sources if (first := _reader_of(each).first_record(texts))), None)


def _reader_of(source: Source) -> RotatedLines:
    assert isinstance(source.reader, RotatedLines)
    return source.reader


class _Names:
    """The logs that are loaded or have been found in this scan, each with the longest head that is known of it."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._heads: dict[str, dict[str, bytes]] = {}
        self._loaded_from: dict[tuple[str, str], FileRecord] = {}

    def of(self, start: str, head: bytes, path: str) -> str:
        if start not in self._heads:
            records = self._ledger.files(None, starting_with(files.c.filename, start)).values()
            self._heads[start] = {each.filename: each.head for each in records if each.head}
            self._loaded_from |= {(start, each.path): each for each in records}
        heads = self._heads[start]
        name = next((name for name, known in heads.items() if are_of_one_log(head, known)), None)
        # With the first record and the path of a loaded log, it is that log after an edit.
        if not name and (own := self._loaded_from.get((start, path))) and not are_of_one_log(head, own.head or b""):
            return own.filename
        name = name or (f"{start}-{fingerprint(head)[:8]}" if heads else start)
        heads[name] = max(head, heads.get(name, b""), key=len)
        return name


def places_of(home: Home, records: Collection[FileRecord]) -> set[str]:
    """The paths that may hold these logs now: where each was seen and, outside the inbox, whatever is beside it."""
    paths = set(home.ledger.seen_holding(each.filename for each in records))
    for folder in {Path(each.path).parent for each in records}:
        if not folder.is_relative_to(home.inbox):
            with suppress(OSError):
                paths |= {str(each) for each in folder.iterdir() if each.is_file()}
    return paths
