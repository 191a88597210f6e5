"""Reading only the new lines of a plain file that has grown.

What that takes is noted in the home's `growing/`, for each large file that was written lately. It is only a cache:
without a note that fits the ledger, the file is read whole, with the same result.
"""

import json
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

import xxhash

from fr_assets.home import Home
from fr_assets.ingest.raw_file import BLOCK_BYTES, COMPRESSION_SUFFIXES
from fr_assets.ingest.source import Source
from fr_assets.ingest.tables import REJECTED_LINES
from fr_assets.resources.ledger_schema import FileRecord, FileState, Piece
from fr_assets.resources.sql import fingerprint

FOLDER = "growing"
# A file that has not been written for this long is taken to be complete.
GROWING_SECONDS = 24 * 60 * 60
VERSIONS_KEPT = 100
# A reader judges a file's kind by its first block, so a smaller file is always read whole.
SMALLEST_BYTES = BLOCK_BYTES


@dataclass(frozen=True)
class GrowthNote:
    """What was read of a file."""

    content: str
    rules: str
    size: int
    # Blank ones too.
    lines: int
    # The versions that it has grown from, each with its `lines`.
    earlier: dict[str, int] = field(default_factory=dict)
    # A hash of 8 bytes for each event id, by which a new line is known as a duplicate.
    ids: bytes = b""


@dataclass(frozen=True)
class LoadedPrefix:
    """The part of a file that need not be parsed again, if it is unchanged."""

    note: GrowthNote
    record: FileRecord
    pieces: list[Piece]


def may_grow(source: Source, path: Path) -> bool:
    with suppress(OSError):
        status = path.stat()
        is_fresh = time.time() - status.st_mtime < GROWING_SECONDS
        is_plain = not path.name.endswith(COMPRESSION_SUFFIXES)
        return source.line_by_line and is_plain and is_fresh and status.st_size > SMALLEST_BYTES
    return False


def loaded_prefix(home: Home, source: Source, record: FileRecord) -> LoadedPrefix | None:
    """None if the file is to be read whole: also if rows of it are damaged, purged, or yet to be read again."""
    is_current = record.rules == source.rules_to_record and not record.read_again_at
    if not is_current or not (note := _read_note(home, record, with_ids=True)):
        return None
    tables = [*source.outputs, REJECTED_LINES]
    pieces = [piece for table in tables for piece in home.ledger.pieces(table, owners=[record.filename])]
    is_purged = home.ledger.purged_owners(tables, [record.filename])
    return None if is_purged or any(piece.damage for piece in pieces) else LoadedPrefix(note, record, pieces)


def is_longer(home: Home, record: FileRecord | None, path: Path, size: int) -> bool:
    """True if a file is known to have other content than was loaded, without hashing it."""
    note = record and not path.name.endswith(COMPRESSION_SUFFIXES) and _read_note(home, record, with_ids=False)
    return size > note.size if note else False


def earlier_versions(home: Home, record: FileRecord) -> dict[str, int]:
    """The versions that a file has grown from, each with the number of its last line."""
    note = _read_note(home, record, with_ids=False)
    return note.earlier if note else {}


def write_note(home: Home, filename: str, note: GrowthNote) -> None:
    earlier = dict(list(note.earlier.items())[-VERSIONS_KEPT:])
    facts = json.dumps(asdict(note) | {"earlier": earlier, "ids": xxhash.xxh3_128_hexdigest(note.ids)}).encode()
    # On a full disk the note is cut short, which its hashes show.
    with suppress(OSError):
        (home.folder / FOLDER).mkdir(mode=0o700, exist_ok=True)
        _note_of(home, filename).write_bytes(b"\n".join([xxhash.xxh3_128_hexdigest(facts).encode(), facts, note.ids]))


def remove_note(home: Home, filename: str) -> None:
    _note_of(home, filename).unlink(missing_ok=True)


def remove_old_notes(home: Home) -> None:
    for note in (home.folder / FOLDER).glob("*"):
        with suppress(OSError):
            if time.time() - note.stat().st_mtime > GROWING_SECONDS:
                note.unlink()


def _note_of(home: Home, filename: str) -> Path:
    return home.folder / FOLDER / fingerprint(filename)


def _read_note(home: Home, record: FileRecord, with_ids: bool) -> GrowthNote | None:
    with suppress(OSError), _note_of(home, record.filename).open("rb") as file:
        checksum, facts = file.readline().rstrip(), file.readline().rstrip()
        if checksum != xxhash.xxh3_128_hexdigest(facts).encode():
            return None
        fields, ids = json.loads(facts), file.read() if with_ids else b""
        fits = record.state == FileState.LOADED and (fields["content"], fields["rules"]) == (
            record.content,
            record.rules,
        )
        if fits and (not with_ids or fields["ids"] == xxhash.xxh3_128_hexdigest(ids)):
            return GrowthNote(**fields | {"ids": ids})
    return None
