"""Finding raw files, and telling from their names and the ledger alone which of them need reading."""

import os
import re
import stat
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

from fr_assets.graph.step import Request
from fr_assets.home import Home
from fr_assets.ingest.raw_file import COMPRESSION_SUFFIXES, UNREADABLE, USUAL_EXPANSION, Refused, filename_of, state_of
from fr_assets.ingest.source import NameFacts, Source
from resources import ledger
from resources.errors import FrAssetsError, UsageError
from resources.ledger import FileRecord, FileState, Outcome, Sighting
from resources.sql import fingerprint
from resources.table import Days

# What rsync, editors and browsers call a file until it is complete.
TEMPORARY_NAME = re.compile(r"(\.|~\$).*|.*(~|\.(tmp|temp|part|partial|filepart|crdownload|swp))")
RETRY_SECONDS = 600
# Before the rules of a file that could not be found to be read under them. It is, if it comes back.
LOST = "lost under "


@dataclass
class Arrival:
    """The files that are present under one name."""

    filename: str
    copies: dict[str, os.stat_result]
    source: Source | None = None
    facts: NameFacts = field(default_factory=NameFacts)
    # Why the name cannot be used.
    misnamed: str | None = None
    record: FileRecord | None = None
    redo: bool = False
    # Its own path was given, which overrides a retraction.
    named: bool = False

    @property
    def signature(self) -> str:
        """Changes when any copy or the rules change. What a misnamed file holds makes no difference."""
        if self.source is None:
            return fingerprint(self.misnamed)
        return fingerprint(self.source.rules, sorted((path, state_of(each)) for path, each in self.copies.items()))

    def turned_away(self, path: str) -> Sighting:
        """The sighting of a copy whose name is no source's."""
        outcome = Outcome.REFUSED if self.misnamed else Outcome.UNRECOGNISED
        cause = self.misnamed or "its name matches no source in docs/reference/sources.md"
        if self.record and self.record.state == FileState.LOADED:
            cause += ", but its earlier rows count until it is retracted"
        return Sighting(path, self.signature, outcome, cause=cause)

    @property
    def likely_text_bytes(self) -> int:
        return max(
            each.st_size * (USUAL_EXPANSION if path.endswith(COMPRESSION_SUFFIXES) else 1)
            for path, each in self.copies.items()
        )


@dataclass
class Survey:
    pending: list[Arrival] = field(default_factory=list)
    # Loaded files that would be read again, were they still there.
    lost: list[FileRecord] = field(default_factory=list)
    # Sightings of files that have left the inbox, or that were turned away and are now gone.
    departed: list[Sighting] = field(default_factory=list)
    # What came of the files that need no reading.
    standing: list[Sighting] = field(default_factory=list)

    @property
    def paths(self) -> set[str]:
        return {each.path for each in self.standing} | {path for arrival in self.pending for path in arrival.copies}


def survey(home: Home, sources: Sequence[Source], request: Request) -> Survey:
    if not request.paths and not home.inbox.is_dir():
        raise UsageError(f"The inbox {home.inbox} is not a folder: create or mount it, or correct the setting inbox.")
    sightings, result = home.ledger.sightings(), Survey()
    closed: dict[str, str] = {}
    present = dict(_walk([home.inbox], closed))
    result.departed = [each for path, each in sightings.items() if path not in present and _departed(home, each)]
    given = dict(_walk(request.paths, closed))
    named = {str(path) for path in request.paths}
    copies: dict[str, dict[str, os.stat_result]] = defaultdict(dict)
    for path, status in (present | given).items():
        copies[path if path in closed else filename_of(path)][path] = status
    if request.paths:
        copies = {name: each for name, each in copies.items() if not given.keys().isdisjoint(each)}

    selected = {source.name: source for source in sources if any(map(request.selects, source.outputs))}
    to_redo = _holding_events(home, sources, request)
    for record in _to_read_again(home, selected.values(), request, to_redo):
        if record.filename not in copies:
            if elsewhere := _where_it_was(record):
                copies[record.filename] = elsewhere
            else:
                result.lost.append(record)

    # Most files are known by their signatures, which spares reading their records.
    doubtful = []
    for filename in sorted(copies):
        arrival = _identify(filename, copies[filename], sources)
        if filename in closed:
            arrival = Arrival(filename, copies[filename], misnamed=f"it cannot be looked into ({closed[filename]})")
        if arrival.source and arrival.source.name not in selected:
            continue
        arrival.named = not named.isdisjoint(arrival.copies)
        arrival.redo = bool(
            arrival.source and (filename in to_redo or _stamped(arrival.facts, arrival.source, request))
        )
        seen = [sightings[path] for path in arrival.copies if path in sightings]
        if request.paths or request.redo or not _still_holds(arrival, seen):
            doubtful.append((arrival, seen))
        else:
            result.standing += seen

    records = home.ledger.files_named(arrival.filename for arrival, _ in doubtful)
    for arrival, seen in doubtful:
        arrival.record = records.get(arrival.filename)
        if request.redo and arrival.source and not arrival.redo and not _may_hold(arrival, request.redo):
            continue
        if not _needs_reading(arrival, seen, given=bool(request.paths)):
            result.standing += seen
        elif not request.settled_only or _has_settled(arrival, home.settings.settle_seconds):
            result.pending.append(arrival)
    return result


def _to_read_again(home: Home, sources: Iterable[Source], request: Request, to_redo: set[str]) -> Iterator[FileRecord]:
    """The loaded files that a backfill covers, or else those whose rules have changed."""
    for source in () if request.paths else sources:
        loaded = ledger.files.c.state == FileState.LOADED
        if request.redo:
            records = home.ledger.files([source.name], loaded).values()
            yield from (each for each in records if each.filename in to_redo or _stamped(each, source, request))
        else:
            changed = ledger.files.c.rules.not_in([source.rules, LOST + source.rules])
            yield from home.ledger.files([source.name], loaded, changed).values()


def _still_holds(arrival: Arrival, seen: list[Sighting]) -> bool:
    expected = arrival.signature
    return len(seen) == len(arrival.copies) and all(each.signature == signed(expected, each.cause) for each in seen)


def signed(signature: str, cause: str | None) -> str:
    """A sighting's signature. That of a file which could not be read runs out, so that it is tried again."""
    return f"{signature} {time.time() // RETRY_SECONDS}" if cause and cause.startswith(UNREADABLE) else signature


def _needs_reading(arrival: Arrival, seen: list[Sighting], given: bool) -> bool:
    if arrival.redo or not _still_holds(arrival, seen):
        return True
    if arrival.named and arrival.source and any(each.outcome == Outcome.REFUSED for each in seen):
        return True
    if not given or arrival.record is None:
        return False
    if arrival.record.state == FileState.RETRACTED and arrival.named:
        return True
    # A path outside the inbox may hold a version that another has since replaced.
    return any(each.outcome == Outcome.ACCEPTED and each.content != arrival.record.content for each in seen)


def _identify(filename: str, copies: dict[str, os.stat_result], sources: Sequence[Source]) -> Arrival:
    if TEMPORARY_NAME.fullmatch(filename):
        return Arrival(filename, copies)
    try:
        for source in sources:
            if facts := source.read_name(filename):
                return Arrival(filename, copies, source, facts)
        for source in sources:
            source.refuse_near_miss(filename)
    except Refused as refusal:
        return Arrival(filename, copies, misnamed=str(refusal))
    return Arrival(filename, copies)


def _walk(roots: Sequence[Path], closed: dict[str, str]) -> Iterator[tuple[str, os.stat_result]]:
    """Every file under the roots, through links too, each folder once; and what is `closed` to us, with the cause."""
    waiting, visited = [str(root) for root in roots], set()
    while waiting:
        path = waiting.pop()
        try:
            status = os.stat(path)  # noqa: PTH116
            if stat.S_ISREG(status.st_mode):
                # The ledger stores text, so a name that is not UTF-8 is spelled out; it then cannot be opened.
                yield os.fsencode(path).decode(errors="backslashreplace"), status
            elif stat.S_ISDIR(status.st_mode) and (status.st_dev, status.st_ino) not in visited:
                visited.add((status.st_dev, status.st_ino))
                with os.scandir(path) as entries:
                    waiting += sorted(entry.path for entry in entries)
        except FileNotFoundError:
            continue  # rotated away since it was listed
        except OSError as error:
            if Path(path) in roots or not os.path.lexists(path):
                raise FrAssetsError(f"Cannot look into {path}: {error.strerror}.") from None
            closed[path] = str(error.strerror)
            yield path, os.lstat(path)


def _departed(home: Home, sighting: Sighting) -> bool:
    if sighting.path.startswith(f"{home.inbox}{os.sep}"):
        return True
    return sighting.outcome != Outcome.ACCEPTED and not Path(sighting.path).exists()


def _where_it_was(record: FileRecord) -> dict[str, os.stat_result]:
    folder = Path(record.path).parent
    return dict(_walk([folder / f"{record.filename}{suffix}" for suffix in ("", *COMPRESSION_SUFFIXES)], {}))


def _holding_events(home: Home, sources: Sequence[Source], request: Request) -> set[str]:
    names = set()
    for table in {table for source in sources for table in source.outputs}:
        if days := request.days_to_redo(table):
            first, last = (day.isoformat() for day in (days.widened_to(table.resolution).first, days.last))
            pieces = home.ledger.pieces(table, days)
            names |= {piece.owner for piece in pieces if any(first <= day <= last for day in piece.digests)}
    return names


def _stamped(file: NameFacts | FileRecord, source: Source, request: Request) -> bool:
    days = request.days_to_redo(*source.outputs)
    return bool(days and file.stamp and file.stamp.date() in days)


def _may_hold(arrival: Arrival, days: Days) -> bool:
    """A new file without a date, or stamped when it was rotated the next day, may hold events of the days."""
    stamp = arrival.facts.stamp
    return arrival.record is None and (stamp is None or stamp.date() - timedelta(days=1) in days)


def _has_settled(arrival: Arrival, seconds: float) -> bool:
    # The earlier of the two, since a copy from a machine whose clock is ahead keeps its modification time.
    return all(time.time() - min(each.st_mtime, each.st_ctime) >= seconds for each in arrival.copies.values())
