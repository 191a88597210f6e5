"""Checks on raw files: all are accounted for, few lines are invalid, and none that was due is missing."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from functools import partial
from itertools import pairwise

from fr_assets.graph.step import Check
from fr_assets.home import Home
from fr_assets.ingest.source import Source
from fr_assets.ingest.tables import REJECTED_LINES
from fr_assets.resources.ledger import FileRecord, FileState, Ledger, Outcome, files
from fr_assets.resources.table import Table
from fr_assets.text.sentences import listed


def ingest_checks(sources: Sequence[Source]) -> Iterator[Check]:
    yield Check(
        REJECTED_LINES,
        "no_file_refused",
        "No file that is present was refused as damaged, half-written or misnamed.",
        partial(_files_not_loaded, Outcome.REFUSED),
        warning=True,
    )
    yield Check(
        REJECTED_LINES,
        "every_file_recognised",
        "The name of every file that is present matches a source.",
        partial(_files_not_loaded, Outcome.UNRECOGNISED),
        warning=True,
    )
    # A source's checks are attached to its first output table.
    for table in dict.fromkeys(next(iter(source.outputs)) for source in sources):
        feeding = [source for source in sources if table in source.outputs]
        yield Check(
            table,
            "lines_add_up",
            "In each file, the lines that the reader counted are the consumed, the ignored and the invalid together.",
            partial(_lines_add_up, table, feeding),
        )
        yield Check(
            table,
            "few_invalid_lines",
            "No file has a larger share of invalid lines than the setting `max_invalid_share`.",
            partial(_few_invalid_lines, table, feeding),
            warning=True,
        )
        if any(source.slot for source in feeding):
            description = "Between a source's first file and its last, every time slot has a file."
            yield Check(table, "no_missing_slots", description, partial(_no_missing_slots, feeding), warning=True)


def missing_slots(source: Source, ledger: Ledger) -> list[tuple[datetime, datetime, int]]:
    """The gaps between the timestamps of a source's files, each as (first slot, last slot, number of slots)."""
    if (slot := source.slot) is None:
        return []
    # Round to the nearest slot, since logs rotate a second or two early or late.
    filled = sorted({(stamp + slot / 2 - datetime.min) // slot for stamp in ledger.stamps(source.name)})
    gaps = [(earlier + 1, later - 1) for earlier, later in pairwise(filled) if later - earlier > 1]
    return [(datetime.min + first * slot, datetime.min + last * slot, last - first + 1) for first, last in gaps]


def _files_not_loaded(outcome: Outcome, home: Home, _: list[date]) -> str | None:
    paths = [f"{each.path} ({each.cause})" for each in home.ledger.seen_paths(outcome=outcome).values()]
    return f"Not loaded: {listed(paths, most=20)}." if paths else None


def _files_of(table: Table, sources: Sequence[Source], home: Home, partitions: list[date]) -> list[FileRecord]:
    """The loaded files that have rows in these partitions, or that have no rows but a timestamp within them."""
    owners = {piece.owner for piece in home.ledger.pieces_in(table, partitions)}
    # A file that has no valid line owns no piece.
    without_rows = home.ledger.files(
        [source.name for source in sources], files.c.state == FileState.LOADED, files.c.consumed == 0
    )
    stamped = {
        name: record
        for name, record in without_rows.items()
        if table.grain.partition_of((record.stamp or record.loaded_at).date()) in partitions
    }
    return list((home.ledger.files_named(owners) | stamped).values())


def _lines_add_up(table: Table, sources: Sequence[Source], home: Home, partitions: list[date]) -> str | None:
    wrong = [
        record.filename
        for record in _files_of(table, sources, home, partitions)
        if record.lines != record.consumed + sum(record.ignored.values()) + sum(record.invalid.values())
    ]
    return f"The lines do not add up in {listed(wrong)}." if wrong else None


def _few_invalid_lines(table: Table, sources: Sequence[Source], home: Home, partitions: list[date]) -> str | None:
    many = [
        f"{record.filename} ({invalid:,} of {record.lines:,}, mostly: {Counter(record.invalid).most_common()[0][0]})"
        for record in _files_of(table, sources, home, partitions)
        if (invalid := sum(record.invalid.values())) > record.lines * home.settings.max_invalid_share
    ]
    return f"Many lines are invalid in {listed(many)}." if many else None


def _no_missing_slots(sources: Sequence[Source], home: Home, partitions: list[date]) -> str | None:
    gaps = [
        f"{source.name} {first:%Y-%m-%d %H:%M}" + (f" to {last:%Y-%m-%d %H:%M}" if count > 1 else "")
        for source in sources
        for first, last, count in missing_slots(source, home.ledger)
        # The file stamped at midnight belongs to the day before.
        if any(
            first.date() - timedelta(days=first.time() == datetime.min.time()) <= day <= last.date()
            for day in partitions
        )
    ]
    return f"These time slots have no file: {listed(gaps)}." if gaps else None
