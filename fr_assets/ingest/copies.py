"""Deciding whether a file must be parsed, by comparing its copies with each other and with the loaded version."""

from dataclasses import replace
from pathlib import Path

from fr_assets.home import Home
from fr_assets.ingest.growth import is_longer
from fr_assets.ingest.inbox_files import InboxFile, signature_to_record
from fr_assets.ingest.log_versions import compare_versions
from fr_assets.ingest.raw_file import Refused, content_of
from fr_assets.resources.ledger_schema import FileState, Outcome, SeenPath


def compare_copies(home: Home, file: InboxFile) -> list[SeenPath]:
    """An outcome for each copy. Copies are hashed only if that may avoid parsing, or reveal that they differ."""
    signature, record, paths = file.signature, file.record, sorted(file.copies)
    if file.source is None:
        return [file.not_loaded(path) for path in paths]
    if file.logs:
        return compare_versions(file)
    if record and record.state == FileState.INHERITED:
        return [SeenPath(path, signature, Outcome.ACCEPTED, record.content) for path in paths]
    if _needs_no_comparing(home, file):
        return [SeenPath(paths[0], signature, Outcome.ACCEPTED)]
    seen = []
    for path in paths:
        try:
            seen.append(SeenPath(path, signature, Outcome.ACCEPTED, content_of(Path(path))))
        except Refused as refusal:
            seen.append(
                SeenPath(path, signature_to_record(signature, str(refusal)), Outcome.REFUSED, cause=str(refusal))
            )
    for index, each in enumerate(seen):
        if each.content and (others := [other.path for other in seen if other.content not in (None, each.content)]):
            cause = f"it has the same name as {others[0]} but other content; remove the wrong one"
            seen[index] = replace(each, outcome=Outcome.REFUSED, cause=cause)
    return seen


def _needs_no_comparing(home: Home, file: InboxFile) -> bool:
    """True if the file has a single copy, which must be parsed whatever its content."""
    record = file.record
    (path, status), *others = file.copies.items()
    return not others and (
        record is None or must_parse(file, record.content) or is_longer(home, record, Path(path), status.st_size)
    )


def must_parse(file: InboxFile, content: str | None) -> bool:
    record = file.record
    if record is None or file.source is None or content != record.content:
        return True
    if record.state == FileState.LOADED:
        return file.redo or record.rules != file.source.rules_to_record
    if record.state == FileState.DUPLICATE:
        return file.redo
    return record.state == FileState.RETRACTED and file.named
