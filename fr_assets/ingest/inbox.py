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
from fr_assets.ingest.raw_file import COMPRESSION_SUFFIXES, Refused, filename_of, state_of
from fr_assets.ingest.source import NameFacts, Source
from resources.errors import FrAssetsError
from resources.ledger import FileRecord, FileState, Outcome, Sighting
from resources.sql import fingerprint
from resources.table import Days

# What rsync, editors and browsers call a file until it is complete.
TEMPORARY_NAME = re.compile(r"(\.|~\$).*|.*(~|\.(tmp|temp|part|partial|filepart|crdownload|swp))")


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
        return Sighting(path, self.signature, outcome, cause=self.misnamed or "its name matches no source")

    @property
    def size(self) -> int:
        return max(each.st_size for each in self.copies.values())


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
    by_name = {source.name: source for source in sources}
    records, sightings = home.ledger.files(by_name), home.ledger.sightings()
    result = Survey()
    present = dict(_walk([home.inbox]))
    result.departed = [each for path, each in sightings.items() if path not in present and _departed(home, each)]
    given = dict(_walk(request.paths))
    named = {str(path) for path in request.paths}
    copies: dict[str, dict[str, os.stat_result]] = defaultdict(dict)
    for path, status in (present | given).items():
        copies[filename_of(path)][path] = status
    if request.paths:
        copies = {filename: copies[filename] for filename in map(filename_of, given)}

    to_redo = _holding_events(home, sources, request)
    for filename, record in records.items() if not request.paths else ():
        source = by_name[record.source]
        if filename in copies or record.state != FileState.LOADED or not any(map(request.selects, source.outputs)):
            continue
        if (
            filename in to_redo
            or _stamped(record, source, request)
            or (record.rules != source.rules and not request.redo)
        ):
            if elsewhere := _where_it_was(record):
                copies[filename] = elsewhere
            else:
                result.lost.append(record)

    for filename in sorted(copies):
        arrival = _identify(filename, copies[filename], sources)
        arrival.record, arrival.named = records.get(filename), not named.isdisjoint(arrival.copies)
        if source_of := arrival.source:
            if not any(map(request.selects, source_of.outputs)):
                continue
            arrival.redo = filename in to_redo or _stamped(arrival.facts, source_of, request)
            if request.redo and not arrival.redo and not _may_hold(arrival, request.redo):
                continue
        seen = [sightings[path] for path in arrival.copies if path in sightings]
        if not _needs_reading(arrival, seen, given=bool(request.paths)):
            result.standing += seen
        elif not request.settled_only or _has_settled(arrival, home.settings.settle_seconds):
            result.pending.append(arrival)
    return result


def _needs_reading(arrival: Arrival, seen: list[Sighting], given: bool) -> bool:
    if arrival.redo or [each.signature for each in seen] != [arrival.signature] * len(arrival.copies):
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


def _walk(roots: Iterable[Path]) -> Iterator[tuple[str, os.stat_result]]:
    """Every file under the roots, through links too, each folder once."""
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
            raise FrAssetsError(f"Cannot look into {path}: {error.strerror}.") from None


def _departed(home: Home, sighting: Sighting) -> bool:
    if sighting.path.startswith(f"{home.inbox}{os.sep}"):
        return True
    return sighting.outcome != Outcome.ACCEPTED and not Path(sighting.path).exists()


def _where_it_was(record: FileRecord) -> dict[str, os.stat_result]:
    folder = Path(record.path).parent
    return dict(_walk(folder / f"{record.filename}{suffix}" for suffix in ("", *COMPRESSION_SUFFIXES)))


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
