"""The step that loads, replaces and retracts raw files."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import asdict, replace
from datetime import date, datetime
from tempfile import TemporaryDirectory

import duckdb

from fr_assets.graph.step import Request, Run, Step, Written
from fr_assets.home import Home
from fr_assets.ingest.copies import compare_copies, must_parse, needs_no_comparing
from fr_assets.ingest.inbox import LOST, Survey, signed, survey
from fr_assets.ingest.parse import Reading
from fr_assets.ingest.parsing import Files, Parsing, one_ahead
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

# A batch is the rows that DuckDB holds at once. A crash can lose the work of two.
BATCH_TEXT_BYTES = 200 << 20
BATCH_FILES = 200


class Ingest(Step):
    """Its work is labelled `source/filename`."""

    title = "the lake"
    # A file is in or out as a whole, so the files that did load go on.
    failure_holds_up = False

    def __init__(self, sources: Sequence[Source]) -> None:
        self.sources = {source.name: source for source in sources}
        self.outputs = (*dict.fromkeys(table for source in sources for table in source.outputs), REJECTED_LINES)
        self._head_start: Parsing | None = None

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
        """Starts parsing what a `run` within this block is likely to read first, since Dagster starts on one core."""
        likely = [(each, compare_copies(each)) for each in found.pending if each.source and needs_no_comparing(each)]
        first = next(self._batches(likely), None)
        with ExitStack() as started:
            # Another writer may be loading these very files.
            if first and not home.lake.has_writer():
                # Not in the lake, which is the writer's alone.
                folder = TemporaryDirectory(dir=home.scratch)
                self._head_start = started.enter_context(closing(Parsing(home.duckdb, folder, *first)))
                started.callback(setattr, self, "_head_start", None)
            yield

    def run(self, run: Run) -> Iterator[Written]:
        found = self.survey(run.home, run.request)
        if run.request.retract:
            yield from self._retract(run)
        if run.request.purge:
            yield from self._written(run.home, purge(run, self.sources, self.outputs))
        to_read = self._settle_without_reading(run, found)
        errors, files_left, unpublished_bytes, has_published = [], len(to_read), 0, False
        with closing(one_ahead(self._parsings(run, to_read))) as parsings:
            for parsing in parsings:
                try:
                    yield from self._load(run, parsing)
                    unpublished_bytes += sum(arrival.likely_text_bytes for arrival, _ in parsing.files)
                except Exception as error:
                    duck.raise_if_interrupted(error)
                    errors.append(error)
                files_left -= len(parsing.files)
                # Publishing and its checks take longest of all that follows a large load, so they go first.
                ends_large_load = has_published and not files_left
                if ends_large_load or (files_left and unpublished_bytes > BATCH_TEXT_BYTES / 2):
                    run.publish_ahead()
                    unpublished_bytes, has_published = 0, True
        if found.pending or found.departed:
            # Written even if no line was rejected, since its checks are what reports on whole files.
            yield from self._written(run.home, {(REJECTED_LINES.name, date.min)})
        if errors:
            raise errors[0]

    def _batches(self, to_read: Files) -> Iterator[tuple[Source, Files]]:
        for source in self.sources.values():
            files = [each for each in to_read if each[0].source is source]
            for batch in in_batches(files, lambda each: each[0].likely_text_bytes, BATCH_TEXT_BYTES, BATCH_FILES):
                yield source, batch

    def _parsings(self, run: Run, to_read: Files) -> Iterator[Parsing]:
        """Each is started when it is asked for."""
        ahead, self._head_start = self._head_start, None
        if ahead:
            ahead.progress = run.progress
            # One that failed is done again: the cause may have passed, or lie with its scratch folder.
            if ahead.still_holds(to_read) and ahead.succeeds() and not ahead.met_unreadable_file():
                yield ahead
                read = {reading.filename for reading in ahead.readings}
                to_read = [each for each in to_read if each[0].filename not in read]
            else:
                ahead.close()
        yield from (_start(run, source, batch) for source, batch in self._batches(to_read))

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
            seen = compare_copies(arrival)
            usable, record = [each for each in seen if each.outcome == Outcome.ACCEPTED], arrival.record
            if usable and must_parse(arrival, usable[0].content):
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

    def _load(self, run: Run, parsing: Parsing) -> Iterator[Written]:
        source, batch, readings, clock = parsing.source, parsing.files, parsing.readings, parsing.clock
        with run.home.lake.staging() as staging:
            try:
                parsing.move_to(staging)
            except (duckdb.DataError, duckdb.InvalidInputException) as error:
                # A value that the rules did not foresee must not hold up the other files.
                if len(batch) > 1:
                    for each in batch:
                        with closing(_start(run, source, [each])) as alone:
                            yield from self._load(run, alone)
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


def _start(run: Run, source: Source, batch: Files) -> Parsing:
    return Parsing(run.home.duckdb, run.home.lake.staging(), source, batch, run.progress)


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
