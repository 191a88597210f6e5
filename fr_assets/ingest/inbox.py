"""Deciding which raw files need reading, from their names and the ledger, without opening them."""

import os
import re
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

from fr_assets.graph.step import Request
from fr_assets.home import Home
from fr_assets.ingest.listing import Listing, Walk
from fr_assets.ingest.raw_file import (
    COMPRESSION_SUFFIXES,
    UNREADABLE,
    USUAL_EXPANSION,
    Refused,
    filename_of,
    is_from_feed,
    state_of,
)
from fr_assets.ingest.rereading import to_read_again, with_events_to_redo, with_rows_missing
from fr_assets.ingest.source import NameFacts, Source
from fr_assets.resources.ledger import FileRecord, FileState, Outcome, SeenPath
from fr_assets.resources.sql import fingerprint
from fr_assets.resources.table import Days

# What rsync, editors and browsers call a file until it is complete, and what file managers leave behind.
TEMPORARY_NAME = re.compile(
    r"(\.|~\$).*|Thumbs\.db|desktop\.ini|.*(~|\.(tmp|temp|part|partial|filepart|crdownload|swp))"
)
RETRY_SECONDS = 600
# Every source is asked each of these before any is asked the next.
NAME_READERS = (Source.read_name, Source.refuse_near_miss, Source.read_unwanted_name)


@dataclass
class InboxFile:
    """All copies of a raw file: the paths that share one file name."""

    filename: str
    copies: dict[str, os.stat_result]
    source: Source | None = None
    facts: NameFacts = field(default_factory=NameFacts)
    # Why the name cannot be used.
    misnamed: str | None = None
    record: FileRecord | None = None
    redo: bool = False
    # True if the user gave this file's own path to `run`, which overrides a retraction.
    named: bool = False

    @property
    def signature(self) -> str:
        """Changes when any copy or the rules change. For a file without a source, it depends only on `misnamed`."""
        if self.source is None:
            return fingerprint(self.misnamed)
        return fingerprint(self.source.rules, sorted((path, state_of(each)) for path, each in self.copies.items()))

    def not_loaded(self, path: str) -> SeenPath:
        """The outcome for a copy whose name matches no source."""
        outcome = Outcome.REFUSED if self.misnamed else Outcome.UNRECOGNISED
        cause = self.misnamed or "its name matches no source in docs/reference/sources.md"
        if self.record and self.record.state == FileState.LOADED:
            cause += ", but its earlier rows count until it is retracted"
        return SeenPath(path, self.signature, outcome, cause=cause)

    @property
    def likely_text_bytes(self) -> int:
        return max(
            each.st_size * (USUAL_EXPANSION if path.endswith(COMPRESSION_SUFFIXES) else 1)
            for path, each in self.copies.items()
        )


@dataclass
class InboxScan:
    pending: list[InboxFile] = field(default_factory=list)
    # Loaded files that need re-reading but no longer exist.
    lost: list[FileRecord] = field(default_factory=list)
    # Paths that have left the inbox, or that were not accepted and are now gone.
    departed: list[SeenPath] = field(default_factory=list)
    # The recorded outcomes of the files that need no reading, less those whose marks spared them a closer look.
    unchanged: list[SeenPath] = field(default_factory=list)
    # The marks that the ledger lacks.
    marks: dict[SeenPath, int] = field(default_factory=dict)
    # Paths in the inbox whose marks no longer hold, since another copy of their file has departed.
    left_behind: list[str] = field(default_factory=list)

    @property
    def paths(self) -> set[str]:
        return {each.path for each in self.unchanged} | {path for file in self.pending for path in file.copies}


def scan_inbox(home: Home, sources: Sequence[Source], request: Request, listing: Listing) -> InboxScan:
    selected = [source for source in sources if any(map(request.selects, source.outputs))]
    to_redo = with_events_to_redo(home, sources, request)
    outdated = to_read_again(home, selected, request, to_redo)
    incomplete = {} if request.paths else with_rows_missing(home, selected)
    walk = Walk(request.paths)
    given, named = dict(walk), {str(path) for path in request.paths}
    unreadable = listing.unreadable | walk.unreadable

    result = InboxScan(departed=_departed(home, listing))
    result.left_behind = listing.paths_named(filename_of(each.path) for each in result.departed)
    if request.paths:
        paths = listing.paths_named(map(filename_of, given))
    elif request.redo:
        paths = listing.paths
    else:
        # Retracted files are among them because a run names those that it leaves out.
        names = [*map(filename_of, listing.unmarked), *outdated, *incomplete, *home.ledger.retracted()]
        paths = listing.paths_named([*names, *map(filename_of, listing.gone)])
    present = listing.statuses(paths)
    copies: dict[str, dict[str, os.stat_result]] = defaultdict(dict)
    for path, status in (present | given).items():
        copies[path if path in unreadable else filename_of(path)][path] = status
    if request.paths:
        copies = {name: each for name, each in copies.items() if not given.keys().isdisjoint(each)}
    for filename, record in (outdated | incomplete).items():
        if filename not in copies:
            if elsewhere := _copies_at_last_path(record):
                copies[filename] = elsewhere
            elif filename in outdated:
                result.lost.append(record)
    seen_paths = home.ledger.seen_at(path for each in copies.values() for path in each)

    # Most files have an unchanged signature, so their ledger records need not be fetched.
    to_check = []
    for filename in sorted(copies):
        file = _identify(filename, copies[filename], sources)
        if filename in unreadable:
            file = InboxFile(filename, copies[filename], misnamed=f"it cannot be looked into ({unreadable[filename]})")
        if file.source and file.source not in selected:
            continue
        file.named = not named.isdisjoint(file.copies)
        file.redo = bool(
            file.source and (filename in to_redo or _stamped_in_redo_days(file.facts, file.source, request))
        )
        seen = [seen_paths[path] for path in file.copies if path in seen_paths]
        unchanged = _signature_unchanged(file, seen)
        if unchanged and file.copies.keys() <= present.keys():
            unmarked = (each for each in seen if each.outcome == Outcome.ACCEPTED and each.path in listing.unmarked)
            result.marks |= {each: listing.mark_of(file.copies[each.path]) for each in unmarked}
        # A file that was refused as it is now would only be refused again.
        if filename in incomplete or (filename in outdated and (unchanged or outdated[filename].read_again_at)):
            file.redo |= not unchanged or any(each.outcome == Outcome.ACCEPTED for each in seen)
        if request.paths or request.redo or file.redo or not unchanged:
            to_check.append((file, seen))
        else:
            result.unchanged += seen

    records = home.ledger.files_named(file.filename for file, _ in to_check)
    for file, seen in to_check:
        file.record = records.get(file.filename)
        if request.redo and file.source and not file.redo and not _may_have_events_in(file, request.redo):
            continue
        if not _needs_reading(file, seen, given=bool(request.paths)):
            result.unchanged += seen
        elif not request.settled_only or _has_settled(file, home.settings.settle_seconds, request.head_start):
            result.pending.append(file)
    return result


def _signature_unchanged(file: InboxFile, seen: list[SeenPath]) -> bool:
    expected = file.signature
    return len(seen) == len(file.copies) and all(
        each.signature == signature_to_record(expected, each.cause) for each in seen
    )


def signature_to_record(signature: str, cause: str | None) -> str:
    """The signature to record for a path. For an unreadable file it expires, so that the file is tried again."""
    return f"{signature} {time.time() // RETRY_SECONDS}" if cause and cause.startswith(UNREADABLE) else signature


def _needs_reading(file: InboxFile, seen: list[SeenPath], given: bool) -> bool:
    if file.redo or not _signature_unchanged(file, seen):
        return True
    if file.named and file.source and any(each.outcome == Outcome.REFUSED for each in seen):
        return True
    if not given or file.record is None:
        return False
    if file.record.state == FileState.RETRACTED and file.named:
        return True
    # A path outside the inbox may hold an old version, since replaced by a load from another path.
    return any(each.outcome == Outcome.ACCEPTED and each.content != file.record.content for each in seen)


def source_meant_for(filename: str, sources: Sequence[Source]) -> tuple[Source | None, NameFacts]:
    """Also for a name that is refused, if it can be told whose it is."""
    for ask in NAME_READERS:
        for source in sources:
            try:
                if facts := ask(source, filename):
                    return source, facts
            except Refused:
                return source, NameFacts()
    return None, NameFacts()


def _identify(filename: str, copies: dict[str, os.stat_result], sources: Sequence[Source]) -> InboxFile:
    if TEMPORARY_NAME.fullmatch(filename):
        return InboxFile(filename, copies)
    try:
        for ask in NAME_READERS:
            for source in sources:
                if facts := ask(source, filename):
                    return InboxFile(filename, copies, source, facts)
    except Refused as refusal:
        return InboxFile(filename, copies, misnamed=str(refusal))
    return InboxFile(filename, copies)


def _departed(home: Home, listing: Listing) -> list[SeenPath]:
    outside = [each for path, each in home.ledger.not_accepted().items() if not path.startswith(f"{home.inbox}/")]
    return [*home.ledger.seen_at(listing.gone).values(), *(each for each in outside if not Path(each.path).exists())]


def _copies_at_last_path(record: FileRecord) -> dict[str, os.stat_result]:
    folder = Path(record.path).parent
    return dict(Walk([folder / f"{record.filename}{suffix}" for suffix in ("", *COMPRESSION_SUFFIXES)]))


def _stamped_in_redo_days(facts: NameFacts, source: Source, request: Request) -> bool:
    days = request.days_to_redo(*source.outputs)
    return bool(days and facts.stamp and facts.stamp.date() in days)


def _may_have_events_in(file: InboxFile, days: Days) -> bool:
    """True for a new file that may have events in `days`: it is undated, or was rotated the day after one of them."""
    stamp = file.facts.stamp
    return file.record is None and (stamp is None or stamp.date() - timedelta(days=1) in days)


def _has_settled(file: InboxFile, rest: float, head_start: float) -> bool:
    if is_from_feed(file.filename):
        return True
    # Some of the rest is always asked for, or a file that is still being copied would start run after run.
    seconds = max(rest - head_start, rest / 4)
    # Use the earlier time: a file copied from a machine whose clock is ahead has an mtime in the future.
    return all(time.time() - min(each.st_mtime, each.st_ctime) >= seconds for each in file.copies.values())
