"""What the ledger records of a file that was parsed."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from fr_assets.ingest.inbox_files import signature_to_record
from fr_assets.ingest.parse import ParsedFile
from fr_assets.ingest.raw_file import is_from_feed
from fr_assets.ingest.source import Source
from fr_assets.resources.ledger_schema import FileRecord, FileState, Outcome, SeenPath
from fr_assets.resources.sql import fingerprint

# Without a pause, a file from a clock that is ahead would be read again for each of its lines.
PAUSE_BETWEEN_READINGS = timedelta(minutes=15)


def refuse_if_it_erases(parsed: ParsedFile, earlier: FileRecord | None) -> None:
    """A failed download or a wrong encoding must not take the place of a good version."""
    if parsed.refusal or not earlier or earlier.state != FileState.LOADED:
        return
    if is_from_feed(parsed.filename) and parsed.last_line < earlier.last_line:
        parsed.refusal = (
            "it has fewer lines than its loaded version, which stays; remove this copy, or retract the loaded one"
        )
    elif not parsed.has_valid_line and earlier.content != parsed.content and (earlier.consumed or earlier.ignored):
        cause = f"mostly: {max(parsed.invalid, key=parsed.invalid.__getitem__)}" if parsed.invalid else "it is empty"
        parsed.refusal = (
            f"it has no valid line ({cause}), so its loaded version stays; "
            "put a good copy in its place, or retract the loaded one"
        )


def after_parsing(seen: list[SeenPath], parsed: ParsedFile) -> Iterator[SeenPath]:
    """Nothing for a log that was rotated meanwhile, which leaves it to the next run."""
    for each in () if parsed.was_rotated else seen:
        if not each.is_usable:
            yield each
        elif parsed.refusal:
            signature = signature_to_record(each.signature, parsed.refusal)
            yield SeenPath(each.path, signature, Outcome.REFUSED, cause=parsed.refusal, log=each.log)
        else:
            yield replace(each, content=parsed.content) if Path(each.path) == parsed.path else each


def record_of(source: Source, parsed: ParsedFile, earlier: FileRecord | None, clock: datetime) -> FileRecord:
    same = earlier if earlier and earlier.state == FileState.LOADED and earlier.content == parsed.content else None
    first_loaded_at = earlier.retained_since if earlier and earlier.state == FileState.LOADED else clock
    read_again_at = parsed.read_again_at
    if read_again_at and same and same.read_again_at and same.read_again_at <= clock:
        read_again_at = max(read_again_at, clock + PAUSE_BETWEEN_READINGS)
    return FileRecord(
        filename=parsed.filename,
        source=source.name,
        state=FileState.LOADED,
        path=str(parsed.path),
        # A feed's files fill no time slots.
        stamp=None if is_from_feed(parsed.filename) else parsed.facts.stamp,
        sample_rate=parsed.facts.sample_rate,
        content=parsed.content,
        rules=source.rules_to_record,
        version=fingerprint(parsed.facts, parsed.consumed, parsed.ignored, parsed.invalid, parsed.digests),
        lines=parsed.lines,
        consumed=parsed.consumed,
        ignored=parsed.ignored,
        invalid=parsed.invalid,
        # Retention counts from here, so reading the same content again does not renew it.
        loaded_at=same.loaded_at if same else clock,
        read_again_at=read_again_at,
        last_line=parsed.last_line,
        head=parsed.head,
        size=parsed.size if parsed.head else None,
        first_loaded_at=first_loaded_at if parsed.head else None,
    )
