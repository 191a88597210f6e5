"""Problems of raw files. They follow from the ledger and the inbox, so each ends when its file is mended."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

import sqlalchemy as sa

from fr_assets.catalog.catalog import Catalog
from fr_assets.graph import built_in_checks as checks
from fr_assets.graph.built_in_checks import CheckKey, of_source
from fr_assets.health.problem import Problem, Severity
from fr_assets.health.tables import behind
from fr_assets.home import Home
from fr_assets.ingest.duplicates import duplicates
from fr_assets.ingest.inbox import InboxScan
from fr_assets.ingest.names import TEMPORARY_NAME, is_passed_over, source_meant_for
from fr_assets.ingest.raw_file import filename_of
from fr_assets.ingest.rereading import LOST
from fr_assets.ingest.source import Source
from fr_assets.ingest.tables import REJECTED_LINES
from fr_assets.resources.ledger_schema import FileRecord, FileState, Outcome, SeenPath, file_totals, files, flawed_files
from fr_assets.resources.table import Days
from fr_assets.text.formats import plural
from fr_assets.text.sentences import listed

# Scanners send a few requests with nonsense in any parameter.
FEWEST_BAD_EXTRACTS = 10


def file_problems(home: Home, catalog: Catalog, inbox: InboxScan) -> Iterator[Problem]:
    by_name = catalog.ingest.sources
    yield from _left_out(home, catalog.sources, inbox)
    yield from _waiting(catalog, inbox)
    yield from _bad_lines(home, by_name)
    yield from _bad_extracts(home, catalog.sources)
    yield from _duplicates(home, by_name)
    yield from _under_old_rules(home, catalog)


def files_left_out(home: Home, inbox: InboxScan) -> list[SeenPath]:
    """The files that are present and not loaded, less those passed over. A refusal stands until a run lifts it."""
    found = home.ledger.not_accepted()
    for file in inbox.pending:
        for path in file.copies:
            if not file.source:
                found[path] = file.not_loaded(path)
            elif path in found and found[path].outcome == Outcome.UNRECOGNISED:
                del found[path]
    gone = {each.path for each in inbox.departed}
    return [each for path, each in sorted(found.items()) if path not in gone and not _is_harmless(each)]


def _is_harmless(seen: SeenPath) -> bool:
    """An error log is refused only if a user's source wants it."""
    filename = filename_of(seen.path)
    return bool(TEMPORARY_NAME.fullmatch(filename)) if seen.outcome == Outcome.REFUSED else is_passed_over(filename)


def _left_out(home: Home, sources: Sequence[Source], inbox: InboxScan) -> Iterator[Problem]:
    for each in files_left_out(home, inbox):
        subject, message = each.path.removeprefix(f"{home.inbox}{os.sep}"), f"It is not loaded: {each.cause}."
        if each.outcome == Outcome.UNRECOGNISED:
            name = checks.EVERY_FILE_RECOGNISED
            yield Problem(Severity.WARNING, name, subject, message, (CheckKey(REJECTED_LINES.key, name),))
            continue
        name, (source, facts) = checks.NO_FILE_REFUSED, source_meant_for(filename_of(each.path), sources)
        shown_on = (CheckKey(REJECTED_LINES.key, name), *(of_source(source, name) if source else ()))
        days = Days(facts.stamp.date(), facts.stamp.date()) if facts.stamp else None
        yield Problem(Severity.ERROR, name, subject, message, shown_on, days=days)


def _waiting(catalog: Catalog, inbox: InboxScan) -> Iterator[Problem]:
    by_source = defaultdict(list)
    for file in inbox.pending:
        if file.source:
            by_source[file.source].append(file)
    for source, waiting in by_source.items():
        names, first = [file.filename for file in waiting], waiting[0]
        # A busy server's log always has lines that wait, but they are new ones after each run.
        progress = f" after {first.record.last_line}" if first.logs and first.record else ""
        message = f"{plural(len(names), 'file')} waiting for a run: {listed(names)}."
        yield Problem(
            Severity.WARNING,
            checks.NOT_BEHIND,
            source.name,
            message,
            behind(catalog, [source.key]),
            waiting_for=names[0] + progress,
        )


def _bad_lines(home: Home, sources: Mapping[str, Source]) -> Iterator[Problem]:
    def flawed(condition: sa.ColumnElement[bool]) -> list[FileRecord]:
        found = home.ledger.files(None, files.c.filename.in_(sa.select(flawed_files.c.filename).where(condition)))
        return [each for each in found.values() if each.source in sources]

    share = home.settings.max_invalid_share
    for record in flawed(flawed_files.c.invalid_share >= share):
        of_extracts = tuple(each.start_of_reasons for each in sources[record.source].extracts)
        reasons = Counter({why: n for why, n in record.invalid.items() if not why.startswith(of_extracts)})
        name = checks.FEW_INVALID_LINES
        if reasons.total() > record.lines * share:
            mostly = reasons.most_common()[0][0]
            message = f"{reasons.total():,} of {record.lines:,} lines are invalid, mostly: {mostly}."
            yield Problem(Severity.WARNING, name, record.filename, message, of_source(sources[record.source], name))
    for record in flawed(~flawed_files.c.lines_add_up):
        message, name = "Its lines do not add up: the source's SQL must give one row for each.", checks.LINES_ADD_UP
        yield Problem(Severity.ERROR, name, record.filename, message, of_source(sources[record.source], name))


def _bad_extracts(home: Home, sources: Sequence[Source]) -> Iterator[Problem]:
    """An extract takes few of a file's lines, so all of them could be invalid and yet be a small share of the file."""
    extracting = {source.name: source for source in sources if source.extracts}
    starts = tuple(each.start_of_reasons for source in extracting.values() for each in source.extracts)
    totals = sa.select(file_totals.c.reason).where(
        file_totals.c.source.in_(extracting),
        file_totals.c.outcome == "invalid",
    )
    if not any(reason.startswith(starts) for (reason,) in home.ledger.select(totals)):
        return
    flawed = files.c.source.in_(extracting) & files.c.filename.in_(sa.select(flawed_files.c.filename))
    for record in home.ledger.select(sa.select(*files.c["filename", "source", "invalid"]).where(flawed)):
        for extract in extracting[record.source].extracts:
            reasons = Counter({why: n for why, n in record.invalid.items() if why.startswith(extract.start_of_reasons)})
            if (invalid := reasons.total()) < FEWEST_BAD_EXTRACTS:
                continue
            lines = invalid + sum(piece.rows for piece in home.ledger.pieces(extract.table, owners=[record.filename]))
            if invalid > lines * home.settings.max_invalid_share:
                mostly = reasons.most_common()[0][0].removeprefix(extract.start_of_reasons)
                message = f"{invalid:,} of its {lines:,} lines for {extract.table.name} are invalid, mostly: {mostly}."
                name = checks.FEW_INVALID_LINES
                subject = f"{record.filename} for {extract.table.name}"
                yield Problem(Severity.WARNING, name, subject, message, (CheckKey(extract.table.key, name),))


def _duplicates(home: Home, sources: Mapping[str, Source]) -> Iterator[Problem]:
    for record, twins in duplicates(home.ledger, sources.values()):
        is_here = os.path.lexists(record.path)
        if is_here and (twin := twins.get(FileState.LOADED)):
            message = f"It has the same content as {twin}, so it is not counted. Remove it, or retract the other."
        elif not is_here and FileState.LOADED not in twins:
            message = "It was left out as the duplicate of a file that no longer counts: put it back, or retract it."
        else:
            continue
        name = checks.NO_DUPLICATE_FILES
        yield Problem(Severity.WARNING, name, record.filename, message, of_source(sources[record.source], name))


def _under_old_rules(home: Home, catalog: Catalog) -> Iterator[Problem]:
    for source in catalog.sources:
        lost = sa.select(files.c.filename).where(
            files.c.source == source.name, files.c.state == FileState.LOADED, files.c.rules == LOST + source.rules
        )
        if names := sorted(name for (name,) in home.ledger.select(lost)):
            message = f"These files are gone, so their rows are kept as they were last read: {listed(names)}."
            yield Problem(
                Severity.WARNING,
                checks.NOT_BEHIND,
                f"lost files of {source.name}",
                message,
                behind(catalog, [source.key]),
            )
