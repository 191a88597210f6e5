"""The step that loads, replaces and retracts raw files."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, replace
from datetime import UTC, date, datetime
from pathlib import Path

import duckdb

from fr_assets.graph.step import Request, Run, Step, Written
from fr_assets.home import Home
from fr_assets.ingest.head_start import HeadStart
from fr_assets.ingest.inbox import LOST, Arrival, Survey, signed, survey
from fr_assets.ingest.parse import Reading, parse
from fr_assets.ingest.raw_file import Refused, content_of
from fr_assets.ingest.retention import expired, keep_purged, purge
from fr_assets.ingest.source import Source
from fr_assets.ingest.tables import REJECTED_LINES
from fr_assets.sentences import listed
from resources import duck, ledger
from resources.batching import in_batches
from resources.errors import FrAssetsError
from resources.lake import Change
from resources.ledger import FileRecord, FileState, Outcome, Sighting
from resources.sql import fingerprint
from resources.table import Table

# A batch is the work that a crash can lose, and the rows that DuckDB holds at once.
BATCH_TEXT_BYTES = 200 << 20
BATCH_FILES = 200

# Files to read, each with the sightings of its copies so far.
Files = list[tuple[Arrival, list[Sighting]]]


class Ingest(Step):
    """Its work is labelled `source/filename`."""

    title = "the lake"
    # A file is in or out as a whole, so the files that did load go on.
    failure_holds_up = False

    def __init__(self, sources: Sequence[Source]) -> None:
        self.sources = {source.name: source for source in sources}
        self.outputs = (*dict.fromkeys(table for source in sources for table in source.outputs), REJECTED_LINES)
        self._head_start: HeadStart | None = None

    def parents(self, table: Table) -> list[str]:
        return [each.key for each in self.sources.values() if table in (*each.outputs, REJECTED_LINES)]

    def survey(self, home: Home, request: Request) -> Survey:
        return survey(home, list(self.sources.values()), request) if request.load and not request.retract else Survey()

    def stale(self, home: Home, request: Request) -> Mapping[str, str]:
        found, records = self.survey(home, request), home.ledger.files_named(request.retract)
        work = {f"{each.source.name if each.source else ''}/{each.filename}": each.signature for each in found.pending}
        work |= {f"{each.source}/{each.filename}": self.sources[each.source].rules for each in found.lost}
        work |= {f"{records[filename].source}/{filename}": "retract" for filename in request.retract}
        if request.purge:
            work |= {f"{source.name}/{p.owner}": "purge" for _, p, source in expired(home, self.sources, self.outputs)}
        # A refusal shows in the UI until a run sees that its file is gone.
        return work | {f"/{each.path}": "gone" for each in found.departed if each.outcome != Outcome.ACCEPTED}

    def tables_for(self, work: Mapping[str, str]) -> list[Table]:
        names = {label.partition("/")[0] for label in work}
        return [
            REJECTED_LINES,
            *(table for name in names & self.sources.keys() for table in self.sources[name].outputs),
        ]

    @contextmanager
    def getting_ahead(self, home: Home, found: Survey) -> Iterator[None]:
        """Starts parsing what a `run` within this block is likely to read first."""
        likely = [each for each in found.pending if _needs_no_comparing(each)]
        source = next((each for each in self.sources.values() if any(file.source is each for file in likely)), None)
        # Another writer may be loading these very files.
        if source is None or home.lake.has_writer():
            yield
            return
        files = [each for each in likely if each.source is source]
        first = next(in_batches(files, lambda each: each.likely_text_bytes, BATCH_TEXT_BYTES, BATCH_FILES))
        with closing(HeadStart(home, source, first)) as self._head_start:
            try:
                yield
            finally:
                self._head_start = None

    def run(self, run: Run) -> Iterator[Written]:
        found = self.survey(run.home, run.request)
        if run.request.retract:
            yield from self._retract(run)
        if run.request.purge:
            yield from self._written(run.home, purge(run, self.sources, self.outputs))
        to_read = self._settle_without_reading(run, found)
        errors, unpublished_bytes, is_large = [], 0, False
        for source, batch, head_start in self._batches(to_read):
            if unpublished_bytes > BATCH_TEXT_BYTES / 2:
                run.publish_ahead()
                unpublished_bytes, is_large = 0, True
            try:
                yield from self._load(run, source, batch, head_start)
                unpublished_bytes += sum(arrival.likely_text_bytes for arrival, _ in batch)
            except Exception as error:
                duck.raise_if_interrupted(error)
                errors.append(error)
        if is_large:
            # Publishing and its checks take longest of all that follows, so they do not wait their turn.
            run.publish_ahead()
        if found.pending or found.departed:
            # Written even if no line was rejected, since its checks are what reports on whole files.
            yield from self._written(run.home, {(REJECTED_LINES.name, date.min)})
        if errors:
            raise errors[0]

    def _batches(self, to_read: Files) -> Iterator[tuple[Source, Files, HeadStart | None]]:
        ahead, self._head_start = self._head_start, None
        if ahead and ahead.still_holds(arrival for arrival, _ in to_read):
            yield ahead.source, [each for each in to_read if each[0].filename in ahead.signatures], ahead
            to_read = [each for each in to_read if each[0].filename not in ahead.signatures]
        elif ahead:
            ahead.close()
        for source in self.sources.values():
            files = [each for each in to_read if each[0].source is source]
            for batch in in_batches(files, lambda each: each[0].likely_text_bytes, BATCH_TEXT_BYTES, BATCH_FILES):
                yield source, batch, None

    def _retract(self, run: Run) -> Iterator[Written]:
        records = run.home.ledger.files_named(run.request.retract)
        taken_out = [replace(records[filename], state=FileState.RETRACTED) for filename in run.request.retract]
        touched = run.home.lake.commit(Change(files=taken_out))
        run.report.retracted += run.request.retract
        yield from self._written(run.home, touched)

    def _settle_without_reading(self, run: Run, found: Survey) -> Files:
        """Records what needs no parsing, and returns the rest."""
        to_read, sightings = [], []
        records = [replace(each, rules=LOST + self.sources[each.source].rules) for each in found.lost]
        if found.lost:
            names = listed([each.filename for each in found.lost])
            run.report.notices.append(f"Kept what is stored from raw files that are no longer found: {names}.")
        for arrival in found.pending:
            run.progress(f"Looking at {arrival.filename}")
            seen = _compare_copies(arrival)
            usable, record = [each for each in seen if each.outcome == Outcome.ACCEPTED], arrival.record
            if usable and _must_parse(arrival, usable[0].content):
                to_read.append((arrival, seen))
                continue
            sightings += seen
            if usable and record and record.state == FileState.LOADED:
                records.append(replace(record, path=usable[0].path))
        with run.home.ledger.transaction() as connection:
            for each in found.departed:
                connection.execute(ledger.sightings.delete().where(ledger.sightings.c.path == each.path))
            ledger.put(connection, ledger.sightings, map(asdict, sightings))
            ledger.put(connection, ledger.files, map(asdict, records))
        return to_read

    def _load(self, run: Run, source: Source, batch: Files, head_start: HeadStart | None = None) -> Iterator[Written]:
        clock = head_start.clock if head_start else datetime.now(UTC).replace(tzinfo=None)
        paths = [next(each.path for each in seen if each.outcome == Outcome.ACCEPTED) for _, seen in batch]
        readings = [
            Reading(each.filename, Path(path), each.facts) for (each, _), path in zip(batch, paths, strict=True)
        ]
        with run.home.lake.staging() as staging:
            try:
                if head_start:
                    readings = head_start.finish(staging, run.progress)
                else:
                    with run.home.duckdb.cursor() as cursor:
                        parse(cursor, source, readings, clock, staging, run.progress)
            except (duckdb.DataError, duckdb.InvalidInputException) as error:
                # A value that the rules did not foresee must not hold up the other files.
                if len(batch) > 1:
                    for each in batch:
                        yield from self._load(run, source, [each])
                    return
                readings[0].refusal = f"it could not be parsed ({str(error).splitlines()[0]})"
            change = Change()
            for (arrival, seen), reading in zip(batch, readings, strict=True):
                change.sightings += [_after_reading(each, reading) for each in seen]
                if not reading.refusal:
                    change.pieces += reading.pieces
                    change.files.append(_record_of(source, reading, arrival.record, clock))
            reread = {record.filename for record in change.files if record.loaded_at != clock}
            keep_purged(run.home, self.outputs, reread, change)
            touched = run.home.lake.commit(change)
        run.report.loaded += change.files
        # A file with no valid line writes no partition, yet the checks of its day must see it.
        first, bad = next(iter(source.outputs)), [each for each in change.files if each.invalid and not each.consumed]
        touched |= {(first.name, first.grain.partition_of((each.stamp or each.loaded_at).date())) for each in bad}
        yield from self._written(run.home, touched)

    def _written(self, home: Home, touched: set[tuple[str, date]]) -> Iterator[Written]:
        for table in self.outputs:
            if days := sorted(day for name, day in touched if name == table.name):
                held = home.ledger.partitions(table)
                yield from (Written(table, day, held[day].rows if day in held else 0) for day in days)


def check_retractable(home: Home, filenames: Sequence[str]) -> None:
    records = home.ledger.files_named(filenames)
    for filename in filenames:
        # No similar name is suggested: it would be the neighbouring slot's, a good file.
        if filename not in records:
            raise FrAssetsError(
                f"No file named {filename} is loaded, so it has no rows to take out: `fr-assets status` lists the "
                "files that are loaded, and those that were refused."
            )
        if records[filename].state == FileState.INHERITED:
            raise FrAssetsError(f"{filename} was loaded by a predecessor, so its rows cannot be taken out.")


def _compare_copies(arrival: Arrival) -> list[Sighting]:
    """A sighting for each copy. They are hashed only where that may spare parsing, or show that they differ."""
    signature, record, paths = arrival.signature, arrival.record, sorted(arrival.copies)
    if arrival.source is None:
        return [arrival.turned_away(path) for path in paths]
    if record and record.state == FileState.INHERITED:
        return [Sighting(path, signature, Outcome.ACCEPTED, record.content) for path in paths]
    if _needs_no_comparing(arrival):
        return [Sighting(paths[0], signature, Outcome.ACCEPTED)]
    seen = []
    for path in paths:
        try:
            seen.append(Sighting(path, signature, Outcome.ACCEPTED, content_of(Path(path))))
        except Refused as refusal:
            seen.append(Sighting(path, signed(signature, str(refusal)), Outcome.REFUSED, cause=str(refusal)))
    for index, each in enumerate(seen):
        if each.content and (others := [other.path for other in seen if other.content not in (None, each.content)]):
            cause = f"it has the same name as {others[0]} but other content; remove the wrong one"
            seen[index] = replace(each, outcome=Outcome.REFUSED, cause=cause)
    return seen


def _needs_no_comparing(arrival: Arrival) -> bool:
    """Whether a file is to be parsed whatever it holds."""
    record = arrival.record
    return len(arrival.copies) == 1 and (record is None or _must_parse(arrival, record.content))


def _must_parse(arrival: Arrival, content: str | None) -> bool:
    record = arrival.record
    if record is None or arrival.source is None or content != record.content:
        return True
    if record.state == FileState.LOADED:
        return arrival.redo or record.rules != arrival.source.rules
    return record.state == FileState.RETRACTED and arrival.named


def _after_reading(sighting: Sighting, reading: Reading) -> Sighting:
    if sighting.outcome != Outcome.ACCEPTED:
        return sighting
    if reading.refusal:
        return Sighting(
            sighting.path, signed(sighting.signature, reading.refusal), Outcome.REFUSED, cause=reading.refusal
        )
    return replace(sighting, content=reading.content)


def _record_of(source: Source, reading: Reading, earlier: FileRecord | None, clock: datetime) -> FileRecord:
    is_reread = earlier and earlier.state == FileState.LOADED and earlier.content == reading.content
    pieces = sorted((piece.table.name, sorted(piece.digests.items())) for piece in reading.pieces)
    return FileRecord(
        filename=reading.filename,
        source=source.name,
        state=FileState.LOADED,
        path=str(reading.path),
        stamp=reading.facts.stamp,
        sample_rate=reading.facts.sample_rate,
        content=reading.content,
        rules=source.rules,
        version=fingerprint(reading.facts, reading.consumed, reading.ignored, reading.invalid, pieces),
        lines=reading.lines,
        consumed=reading.consumed,
        ignored=reading.ignored,
        invalid=reading.invalid,
        # Retention counts from here, so reading the same content again does not renew it.
        loaded_at=earlier.loaded_at if earlier and is_reread else clock,
    )
