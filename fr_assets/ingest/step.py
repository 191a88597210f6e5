"""The step that loads, replaces and retracts raw files."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict, replace
from datetime import date
from pathlib import Path

import duckdb

from fr_assets.graph.failures import explain_failure
from fr_assets.graph.step import Request, Run, Step, Written
from fr_assets.home import Home
from fr_assets.ingest import forgetting
from fr_assets.ingest.copies import compare_copies, must_parse
from fr_assets.ingest.duplicates import counted_twice, keep_one_of_each, no_longer_duplicates
from fr_assets.ingest.feed import Feed
from fr_assets.ingest.growth import remove_old_notes, write_note
from fr_assets.ingest.inbox import InboxScan, scan_inbox
from fr_assets.ingest.listing import Listing
from fr_assets.ingest.outcomes import after_parsing, record_of, refuse_if_it_erases
from fr_assets.ingest.parse_job import Files, ParseJob, one_ahead
from fr_assets.ingest.pseudonyms import Pseudonyms
from fr_assets.ingest.raw_file import UNREADABLE, filename_of, is_from_feed
from fr_assets.ingest.replacing import may_hold
from fr_assets.ingest.rereading import rules_if_lost
from fr_assets.ingest.retention import expired, keep_purged, note_frozen_counts, purge
from fr_assets.ingest.shortcuts import save_shortcuts
from fr_assets.ingest.source import Source
from fr_assets.ingest.switches import switch_off, unwanted_pieces
from fr_assets.ingest.tables import REJECTED_LINES
from fr_assets.resources import duck, ledger, ledger_schema
from fr_assets.resources.batching import in_batches
from fr_assets.resources.change import Change
from fr_assets.resources.errors import FrAssetsError, StoreError, UsageError
from fr_assets.resources.ledger_schema import FileState, Outcome, SeenPath
from fr_assets.resources.sql import fingerprint
from fr_assets.resources.table import Days, Table
from fr_assets.text.sentences import listed

# A batch is the rows that DuckDB holds at once. A crash can lose the work of two.
BATCH_TEXT_BYTES = 200 << 20
BATCH_FILES = 200


class Ingest(Step):
    """Its work is labelled `source/filename`."""

    title = "the lake"
    # Each file loads whole or not at all, so tables can still be made from the files that did load.
    failure_blocks_downstream = False

    def __init__(self, sources: Sequence[Source], feeds: Sequence[Feed] = ()) -> None:
        self.feeds = feeds
        self.sources = {source.name: source for source in sources}
        self.outputs = (*dict.fromkeys(table for source in sources for table in source.outputs), REJECTED_LINES)
        # By inbox, while `one_listing` lasts.
        self._listings: dict[Path, Listing] | None = None

    def parents(self, table: Table) -> list[str]:
        return [each.key for each in self.sources.values() if table in (*each.outputs, REJECTED_LINES)]

    def code_version(self, table: Table) -> str:
        return fingerprint([each.rules for each in self.sources.values() if each.key in self.parents(table)])

    def pseudonyms(self, home: Home) -> list[Pseudonyms]:
        kinds = dict.fromkeys(each.identifier for each in self.sources.values())
        return [Pseudonyms(home, each) for each in kinds if each]

    @contextmanager
    def one_listing(self) -> Iterator[None]:
        """The scans within share a listing until a file comes or goes, since listing is most of their cost.

        What they can miss is a loaded file that is rewritten in place meanwhile. The next scan outside finds it.
        """
        outer = self._listings
        self._listings = {} if outer is None else outer
        try:
            yield
        finally:
            self._listings = outer

    def listing(self, home: Home) -> Listing:
        kept = {} if self._listings is None else self._listings
        if home.inbox not in kept or not kept[home.inbox].has_same_paths():
            kept[home.inbox] = Listing(home, list(self.sources.values()))
        return kept[home.inbox]

    def scan_inbox(self, home: Home, request: Request) -> InboxScan:
        if not request.load or request.retract:
            return InboxScan()
        if not request.paths and not home.inbox.is_dir():
            raise UsageError(
                f"The inbox {home.inbox} is not a folder: create or mount it, or correct the setting inbox."
            )
        return scan_inbox(home, list(self.sources.values()), request, self.listing(home))

    def stale(self, home: Home, request: Request) -> Mapping[str, str]:
        found, records = self.scan_inbox(home, request), home.ledger.files_named(request.retract)
        work = {f"{each.source.name if each.source else ''}/{each.filename}": each.signature for each in found.pending}
        work |= {f"{each.source}/{each.filename}": self.sources[each.source].rules for each in found.lost}
        work |= {f"{records[filename].source}/{filename}": "retract" for filename in request.retract}
        for source, contents in counted_twice(home.ledger, self._selected(request)).items():
            work |= {f"{source.name}/{content}": "twice" for content in contents}
        for feed, pending in self._feeds_with_news(home, request):
            work |= {f"{feed.source.name}/{part}": value for part, value in pending.items()}
        if request.purge:
            due = home.ledger.files_named(piece.owner for _, piece, _ in expired(home, self.sources, self.outputs))
            work |= {f"{each.source}/{each.filename}": "purge" for each in due.values()}
        for pseudonyms in self.pseudonyms(home):
            work |= dict.fromkeys(self._ids_to_replace(pseudonyms, request), str(pseudonyms.demand()))
        for source in self._selected(request):
            work |= {f"{source.name}/{piece.owner}": "switched off" for piece in unwanted_pieces(home, [source])}
        # A run forgets a refused file that was removed.
        return work | {f"/{each.path}": "gone" for each in found.departed if each.outcome != Outcome.ACCEPTED}

    def _ids_to_replace(self, pseudonyms: Pseudonyms, request: Request) -> Iterator[str]:
        tables = [each for each in self.outputs if request.selects(each) and may_hold(pseudonyms, each.column_names)]
        is_expiring = request.purge and pseudonyms.is_due_to_expire()
        for table in tables if is_expiring else forgetting.owed_tables(pseudonyms, tables):
            names = [each.name for each in self.sources.values() if table in each.outputs]
            yield from (f"{name}/{pseudonyms.column}" for name in names or [""])
        yield from (f"/{file}" for file in forgetting.owed_loose_files(pseudonyms))

    def _feeds_with_news(self, home: Home, request: Request) -> Iterator[tuple[Feed, Mapping[str, str]]]:
        if request.load and not (request.paths or request.retract or request.redo) and home.inbox.is_dir():
            for feed in (feed for feed in self.feeds if feed.source in self._selected(request)):
                with suppress(StoreError):  # the health record shows it, and the files need not wait
                    if pending := feed.pending(home):
                        yield feed, pending

    def _selected(self, request: Request) -> list[Source]:
        return [source for source in self.sources.values() if any(map(request.selects, source.outputs))]

    def tables_for(self, work: Mapping[str, str]) -> list[Table]:
        names = {label.partition("/")[0] for label in work}
        return [
            REJECTED_LINES,
            *(table for name in names & self.sources.keys() for table in self.sources[name].outputs),
        ]

    def run(self, run: Run) -> Iterator[Written]:
        failures = []
        for feed, _ in list(self._feeds_with_news(run.home, run.request)):
            try:
                feed.fetch(run)
            except StoreError as error:
                failures.append(error)
            if self._listings:
                self._listings.clear()  # it would miss a file that has grown
        with self.one_listing():
            yield from self._run(run)
            # Marks the files that were just read, and those of the sources that this run did not select.
            with suppress(FrAssetsError):  # the look that ends the run says what is wrong
                everything = replace(run.request, selection=None, redo=None)
                self._save_shortcuts(run.home, self.scan_inbox(run.home, everything))
        if failures:
            raise failures[0]

    def _save_shortcuts(self, home: Home, found: InboxScan) -> None:
        save_shortcuts(home.ledger, self.sources.values(), found)
        if self._listings and (listing := self._listings.get(home.inbox)):
            for each in found.marks:
                listing.unmarked.pop(each.path, None)

    def _run(self, run: Run) -> Iterator[Written]:
        if unwanted := unwanted_pieces(run.home, self._selected(run.request)):
            yield from self._written(run.home, switch_off(run.home, list(self.sources.values()), unwanted))
        found = self.scan_inbox(run.home, run.request)
        # Now too, since a source that keeps failing keeps the run from its end.
        self._save_shortcuts(run.home, found)
        remove_old_notes(run.home)
        if run.request.retract:
            yield from self._retract(run)
        if run.request.purge:
            yield from self._written(run.home, purge(run, self.sources, self.outputs))
            for pseudonyms in self.pseudonyms(run.home):
                pseudonyms.expire()
        yield from self._replace_ids(run)
        for source, contents in counted_twice(run.home.ledger, self._selected(run.request)).items():
            keep_one_of_each(run.home.ledger, source, contents, change := Change())
            note_frozen_counts(run, self.outputs, [each.filename for each in change.files])
            yield from self._written(run.home, run.home.lake.commit(change))
        yield from self._read(run, found)
        if freed := {each.filename for each in no_longer_duplicates(run.home.ledger, self._selected(run.request))}:
            pending = self.scan_inbox(run.home, Request(run.request.selection)).pending
            yield from self._read(run, InboxScan([file for file in pending if file.filename in freed]))
        for pseudonyms in self.pseudonyms(run.home):
            forgetting.replace_in_loose_files(run, pseudonyms)
        # A late file may have made ids expire that later days hold too.
        yield from self._replace_ids(run)

    def _replace_ids(self, run: Run) -> Iterator[Written]:
        for pseudonyms in self.pseudonyms(run.home):
            # What expires in one table may be owed in another.
            while owed := forgetting.owed_tables(pseudonyms, filter(run.request.selects, self.outputs)):
                yield from self._written(run.home, forgetting.replace_in_table(run, pseudonyms, owed[0]))

    def _read(self, run: Run, found: InboxScan) -> Iterator[Written]:
        to_read = self._record_unchanged(run, found)
        failures: list[Exception] = []
        files_left, unpublished_bytes, has_published = len(to_read), 0, False
        with closing(one_ahead(ParseJob(run, *batch) for batch in self._batches(to_read))) as jobs:
            for job in jobs:
                try:
                    yield from self._load(run, job)
                    unpublished_bytes += sum(file.likely_text_bytes for file, _ in job.files)
                except duckdb.ProgrammingError as error:
                    # The source's own SQL is wrong, which is no reason to hold up the other sources.
                    subject = f"the files of {job.source.name}"
                    failures.append(FrAssetsError(explain_failure(error, subject, job.source.rule_files)))
                except Exception as error:
                    duck.raise_if_interrupted(error)
                    failures.append(error)
                files_left -= len(job.files)
                # After a large load, publishing takes longer than the derived tables, so it starts before them.
                ends_large_load = has_published and not files_left
                if ends_large_load or (files_left and unpublished_bytes > BATCH_TEXT_BYTES / 2):
                    run.publish_ahead()
                    unpublished_bytes, has_published = 0, True
        if failures:
            raise failures[0]

    def _batches(self, to_read: Files) -> Iterator[tuple[Source, Files]]:
        for source in self.sources.values():
            files = [each for each in to_read if each[0].source is source]
            for batch in in_batches(files, lambda each: each[0].likely_text_bytes, BATCH_TEXT_BYTES, BATCH_FILES):
                yield source, batch

    def _retract(self, run: Run) -> Iterator[Written]:
        records = run.home.ledger.files_named(run.request.retract)
        fed = set(filter(is_from_feed, records))
        # A retracted file that has changed is loaded again, whole.
        if fed and (grown := fed & {file.filename for file in self.scan_inbox(run.home, Request()).pending}):
            raise FrAssetsError(f"{min(grown)} has lines that are not loaded yet: use `fr-assets run` first.")
        taken_out = [replace(records[filename], state=FileState.RETRACTED) for filename in run.request.retract]
        note_frozen_counts(run, self.outputs, run.request.retract)
        # A version that was refused for the sake of the retracted one is looked at again.
        refused = run.home.ledger.seen_paths(outcome=Outcome.REFUSED).values()
        again = [replace(each, signature="") for each in refused if (each.log or filename_of(each.path)) in records]
        touched = run.home.lake.commit(Change(files=taken_out, seen_paths=again))
        run.report.retracted += run.request.retract
        yield from self._written(run.home, touched)

    def _record_unchanged(self, run: Run, found: InboxScan) -> Files:
        """Records the files that need no parsing, and returns the others."""
        to_read, seen_paths = [], []
        # A backfill that finds a file gone leaves nothing undone, unless the file had to be read anyway.
        records = [
            replace(each, rules=rules_if_lost(each, source.rules), read_again_at=None)
            for each in found.lost
            for source in [self.sources[each.source]]
            if each.rules not in (source.rules, source.rules_to_record) or not run.request.redo
        ]
        if found.lost:
            names = listed([each.filename for each in found.lost])
            run.report.notices.append(f"Kept what is stored from raw files that are no longer found: {names}.")
        for file in found.pending:
            run.progress(f"Looking at {file.filename}")
            seen = compare_copies(run.home, file)
            usable, record = [each for each in seen if each.is_usable], file.record
            if usable and must_parse(file, usable[0].content):
                to_read.append((file, seen))
                continue
            seen_paths += seen
            if usable and record and record.state in (FileState.LOADED, FileState.DUPLICATE):
                records.append(replace(record, path=usable[0].path))
        run.report.refused += _newly_refused(run.home, seen_paths)
        with run.home.ledger.transaction() as connection:
            for each in found.departed:
                connection.execute(
                    ledger_schema.seen_paths.delete().where(ledger_schema.seen_paths.c.path == each.path)
                )
            for path in found.left_behind:
                connection.execute(
                    ledger_schema.seen_paths.update().where(ledger_schema.seen_paths.c.path == path).values(mark=None)
                )
            ledger.put(connection, ledger_schema.seen_paths, map(asdict, seen_paths))
            ledger.put_files(connection, records)
        return to_read

    def _load(self, run: Run, job: ParseJob) -> Iterator[Written]:
        source, error = job.source, job.wait()
        if job.is_overtaken():
            with closing(ParseJob(run, source, job.files)) as again:
                yield from self._load(run, again)
            return
        if isinstance(error, duckdb.DataError | duckdb.InvalidInputException):
            # A value that the rules did not foresee must not hold up the other files.
            if len(job.files) > 1:
                for each in job.files:
                    with closing(ParseJob(run, source, [each])) as alone:
                        yield from self._load(run, alone)
                return
            cause, (parsed,) = str(error).splitlines()[0], job.parsed_files
            parsed.refusal = f"it could not be parsed by the SQL and column types of {source.name} ({cause})"
        elif error:
            raise error
        for pseudonyms in self.pseudonyms(run.home):
            if pseudonyms.is_in_use:
                forgetting.replace_in_parsed(pseudonyms, job.parsed_files)
        change = Change()
        for (file, seen), parsed in zip(job.files, job.parsed_files, strict=True):
            refuse_if_it_erases(parsed, file.record)
            change.seen_paths += after_parsing(seen, parsed)
            if not parsed.refusal:
                change.pieces += parsed.pieces
                change.files.append(record_of(source, parsed, file.record, job.clock))
        keep_one_of_each(run.home.ledger, source, [each.content for each in change.files if each.consumed], change)
        loaded = [record for record in change.files if record.state == FileState.LOADED]
        read_before = {each.filename for each in loaded if each.retained_since != job.clock}
        keep_purged(run.home, self.outputs, read_before, change)
        counting = {record.filename for record in loaded}
        taken = [each for each in job.parsed_files if each.filename in counting]
        change.spared += [piece for each in taken if each.prefix for piece in each.prefix.pieces]
        refused = _newly_refused(run.home, change.seen_paths)
        touched = run.home.lake.commit(change)
        for parsed in taken:
            if parsed.note:
                write_note(run.home, parsed.filename, parsed.note)
        run.report.loaded += loaded
        run.report.refused += refused
        yield from self._written(run.home, touched)

    def _written(self, home: Home, touched: set[tuple[str, date]]) -> Iterator[Written]:
        for table in self.outputs:
            if days := sorted(day for name, day in touched if name == table.name):
                held = home.ledger.partitions(table, Days(days[0], days[-1]))
                yield from (Written(table, day, held[day].rows if day in held else 0) for day in days)


def _newly_refused(home: Home, seen_paths: Sequence[SeenPath]) -> list[str]:
    """Leaves out the retries of an unreadable file: if they failed their runs, the sensor would give up on it."""
    if not (refused := [each for each in seen_paths if each.outcome == Outcome.REFUSED]):
        return []
    earlier = home.ledger.seen_paths(outcome=Outcome.REFUSED).values()
    retried = {(each.path, each.cause) for each in earlier if each.cause and each.cause.startswith(UNREADABLE)}
    return [each.path for each in refused if (each.path, each.cause) not in retried]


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
