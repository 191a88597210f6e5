"""Which raw file each path is a copy of, and whose that is."""

import os
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from fr_assets.home import Home
from fr_assets.ingest.listing import Walk
from fr_assets.ingest.names import TEMPORARY_NAME, may_be_rotated_log, name_readers_for
from fr_assets.ingest.raw_file import (
    COMPRESSION_SUFFIXES,
    UNREADABLE,
    USUAL_EXPANSION,
    Refused,
    filename_of,
    state_of,
)
from fr_assets.ingest.rotation import LogCopy, find_logs, signature_of_copy
from fr_assets.ingest.source import NameFacts, Source
from fr_assets.resources.ledger_schema import FileRecord, FileState, Outcome, SeenPath
from fr_assets.resources.sql import fingerprint

RETRY_SECONDS = 600
NO_SOURCE = "its name matches no source in docs/reference/sources.md, and it is no access log of a known format"


@dataclass
class InboxFile:
    """All copies of a raw file: the paths that share one file name, or that hold one rotated log."""

    filename: str
    copies: dict[str, os.stat_result]
    source: Source | None = None
    facts: NameFacts = field(default_factory=NameFacts)
    # Why it is refused before it is read: mostly for its name.
    misnamed: str | None = None
    record: FileRecord | None = None
    redo: bool = False
    # True if the user gave this file's own path to `run`, which overrides a retraction.
    named: bool = False
    # What is known of each copy of a rotated log.
    logs: dict[str, LogCopy] = field(default_factory=dict)
    # Why no source takes it, if that is not its name.
    unrecognised: str | None = None

    @property
    def signature(self) -> str:
        """Changes when any copy or the rules change. For a file without a source, it depends only on the cause."""
        if self.source is None:
            return fingerprint(self.misnamed or self.unrecognised)
        return fingerprint(self.source.rules, sorted((path, state_of(each)) for path, each in self.copies.items()))

    def signature_of(self, path: str) -> str:
        return signature_of_copy(self.source, self.copies[path]) if self.source and self.logs else self.signature

    def not_loaded(self, path: str) -> SeenPath:
        """The outcome for a copy that no source takes."""
        outcome = Outcome.REFUSED if self.misnamed else Outcome.UNRECOGNISED
        cause = self.misnamed or self.unrecognised or NO_SOURCE
        if self.record and self.record.state == FileState.LOADED:
            cause += ", but its earlier rows count until it is retracted"
        return SeenPath(path, signature_to_record(self.signature, cause), outcome, cause=cause)

    @property
    def likely_text_bytes(self) -> int:
        return max(
            each.st_size * (USUAL_EXPANSION if path.endswith(COMPRESSION_SUFFIXES) else 1)
            for path, each in self.copies.items()
        )


def signature_to_record(signature: str, cause: str | None) -> str:
    """The signature to record for a path. For an unreadable file it expires, so that the file is tried again."""
    return f"{signature} {time.time() // RETRY_SECONDS}" if cause and cause.startswith(UNREADABLE) else signature


def files_at(
    home: Home,
    sources: Sequence[Source],
    statuses: Mapping[str, os.stat_result],
    unreadable: Mapping[str, str],
) -> tuple[dict[str, InboxFile], list[SeenPath]]:
    """The files by name. One that stands alone whatever its name is under its path.

    Also gives the outcomes that no longer hold, since their paths now have an empty log.
    """
    candidates = {
        path: status
        for path, status in statuses.items()
        if path not in unreadable and may_be_rotated_log(filename_of(path), sources)
    }
    logs = find_logs(home.ledger, [each for each in sources if each.is_rotated], candidates)
    refused = logs.refused | {path: f"it cannot be looked into ({cause})" for path, cause in unreadable.items()}
    found: dict[str, InboxFile] = {}
    for path, status in statuses.items():
        filename = filename_of(path)
        if copy := logs.copies.get(path):
            file = found.setdefault(copy.log, InboxFile(copy.log, {}, copy.source))
            file.copies[path], file.logs[path] = status, copy
        elif path in refused:
            found[path] = InboxFile(path, {path: status}, misnamed=refused[path])
        elif path in logs.unfinished:
            found[path] = InboxFile(path, {path: status}, unrecognised="its first line has no line end yet")
        elif filename in found:
            found[filename].copies[path] = status
        elif path not in logs.empty:
            found[filename] = identify(filename, {path: status}, sources)
    return found, [each for each in logs.empty.values() if each]


def identify(filename: str, copies: dict[str, os.stat_result], sources: Sequence[Source]) -> InboxFile:
    if TEMPORARY_NAME.fullmatch(filename):
        return InboxFile(filename, copies)
    try:
        for ask in name_readers_for(filename):
            for source in sources:
                if facts := ask(source, filename):
                    return InboxFile(filename, copies, source, facts)
    except Refused as refusal:
        return InboxFile(filename, copies, misnamed=str(refusal))
    return InboxFile(filename, copies)


def name_in_ledger(home: Home, sources: Sequence[Source], given: str) -> str:
    """For a file's name or path, which may be relative to the inbox."""
    paths = [each for each in (Path(given).absolute(), home.inbox / given) if each.is_file()]
    files, _ = files_at(home, sources, dict(Walk(paths[:1])), {})
    return next((file.filename for file in files.values() if file.logs), filename_of(given))
