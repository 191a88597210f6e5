"""Deciding which raw files need reading, from their names and the ledger, and the first lines of rotated logs."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path

from fr_assets.graph.step import Request
from fr_assets.home import Home
from fr_assets.ingest.inbox_files import InboxFile, files_at, identify, signature_to_record
from fr_assets.ingest.listing import Listing, Walk
from fr_assets.ingest.raw_file import (
    COMPRESSION_SUFFIXES,
    filename_of,
    is_from_feed,
)
from fr_assets.ingest.rereading import to_read_again, with_events_to_redo, with_rows_missing
from fr_assets.ingest.rotation import places_of
from fr_assets.ingest.source import NameFacts, Source
from fr_assets.resources.ledger_schema import FileRecord, FileState, Outcome, SeenPath
from fr_assets.resources.table import Days

# A busy server's log never rests, so the sensor takes it after this long all the same.
LONGEST_WAIT = timedelta(minutes=1)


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
        names = [*map(filename_of, listing.unmarked), *outdated, *incomplete, *(retracted := home.ledger.retracted())]
        names += map(filename_of, home.ledger.seen_holding(retracted) if retracted else ())
        paths = listing.paths_named([*names, *map(filename_of, listing.gone)])
    present = listing.statuses(paths)
    wanted = outdated | incomplete
    elsewhere = dict(Walk([Path(path) for path in places_of(home, [each for each in wanted.values() if each.head])]))
    found, emptied = files_at(home, sources, elsewhere | present | given, unreadable)
    result.departed += emptied
    asked_for = given.keys() if request.paths else present.keys()
    found = {key: file for key, file in found.items() if key in wanted or not asked_for.isdisjoint(file.copies)}
    for filename, record in wanted.items():
        if filename not in found:
            if at_last_path := _copies_at_last_path(record):
                found[filename] = identify(filename, at_last_path, sources)
            elif filename in outdated:
                result.lost.append(record)
    seen_paths = home.ledger.seen_at(path for each in found.values() for path in each.copies)

    # Most files have an unchanged signature, so their ledger records need not be fetched.
    to_check = []
    for filename, file in sorted(found.items()):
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
        if filename in outdated and unchanged and all(_is_earlier_copy(each) for each in seen):
            result.lost.append(outdated[filename])
            continue
        # A file that was refused as it is now would only be refused again.
        if filename in incomplete or (filename in outdated and (unchanged or outdated[filename].read_again_at)):
            file.redo |= not unchanged or any(each.is_usable for each in seen)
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


def _is_earlier_copy(seen: SeenPath) -> bool:
    return seen.outcome == Outcome.ACCEPTED and not seen.is_usable


def _signature_unchanged(file: InboxFile, seen: list[SeenPath]) -> bool:
    return len(seen) == len(file.copies) and all(
        each.signature == signature_to_record(file.signature_of(each.path), each.cause) for each in seen
    )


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
    return any(each.is_usable and each.content != file.record.content for each in seen)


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
    if file.logs and _has_waited_long(file):
        return True
    # Some of the rest is always asked for, or a file that is still being copied would start run after run.
    seconds = max(rest - head_start, rest / 4)
    # Use the earlier time: a file copied from a machine whose clock is ahead has an mtime in the future.
    return all(time.time() - min(each.st_mtime, each.st_ctime) >= seconds for each in file.copies.values())


def _has_waited_long(file: InboxFile) -> bool:
    """True for a plain log that is new, or has grown for some time. One that has shrunk is being written anew."""
    if any(path.endswith(COMPRESSION_SUFFIXES) for path in file.copies):
        return False
    if not (record := file.record):
        return True
    has_grown = max(each.st_size for each in file.copies.values()) >= (record.size or 0)
    return has_grown and datetime.now(UTC).replace(tzinfo=None) - record.loaded_at > LONGEST_WAIT
