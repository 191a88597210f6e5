"""The files that are to be read again although they have not changed."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

import sqlalchemy as sa

from fr_assets.graph.step import Request
from fr_assets.home import Home
from fr_assets.ingest.duplicates import no_longer_duplicates
from fr_assets.ingest.source import Source
from fr_assets.ingest.tables import REJECTED_LINES
from fr_assets.resources.lake_format import OF_EARLIER_RELEASE
from fr_assets.resources.ledger_schema import FileRecord, FileState, file_totals, files

# Prefix on the rules fingerprint of a file that needed re-reading but was missing. The file is read if it returns.
LOST = "lost under "
# The same for a file that only an upgrade would have read again, and whose rows are right as they are.
KEPT = "kept under "


def rules_if_lost(record: FileRecord, rules: str) -> str:
    is_right = record.rules.startswith(OF_EARLIER_RELEASE) or record.rules == KEPT + rules
    return (KEPT if is_right else LOST) + rules


def to_read_again(home: Home, sources: Sequence[Source], request: Request, to_redo: set[str]) -> dict[str, FileRecord]:
    """The loaded files that a backfill covers, or else those whose rules have changed or whose time has come."""
    if request.paths:
        # A folder of rotated logs stands for all that were loaded from it, so that a run notices those that are gone.
        rotated = [source for source in sources if source.is_rotated]
        outdated = (each for each in _outdated(home, rotated) if each.head and each.state == FileState.LOADED)
        return {each.filename: each for each in outdated if any(map(Path(each.path).is_relative_to, request.paths))}
    found = _covered(home, sources, request, to_redo) if request.redo else _outdated(home, sources)
    names = {source.name for source in sources}
    return {each.filename: each for each in found if each.state == FileState.LOADED and each.source in names}


def _covered(home: Home, sources: Sequence[Source], request: Request, to_redo: set[str]) -> Iterator[FileRecord]:
    yield from home.ledger.files_named(to_redo).values()
    for source in sources:
        if days := request.days_to_redo(*source.outputs):
            first, last = (
                datetime.combine(days.first, datetime.min.time()),
                datetime.combine(days.last, datetime.max.time()),
            )
            yield from home.ledger.files([source.name], files.c.stamp.between(first, last)).values()


def _outdated(home: Home, sources: Sequence[Source]) -> Iterator[FileRecord]:
    # A file that is only to lose the rows of a switched-off output need not be read.
    current = {each.name: (each.rules_to_record, each.rules, LOST + each.rules, KEPT + each.rules) for each in sources}
    for source, rules in home.ledger.select(sa.select(*file_totals.c["source", "rules"]).distinct()):
        if source in current and rules not in current[source]:
            yield from home.ledger.files([source], files.c.state == FileState.LOADED, files.c.rules == rules).values()
    yield from home.ledger.files(None, files.c.read_again_at <= datetime.now(UTC).replace(tzinfo=None)).values()


def with_rows_missing(home: Home, sources: Sequence[Source]) -> dict[str, FileRecord]:
    """The files whose pieces are damaged, or whose rows were counted under another name and no longer are."""
    tables = {table.name: table for source in sources for table in (REJECTED_LINES, *source.outputs)}
    damaged, owners = home.ledger.damaged_pieces(*tables.values()), set()
    for name in {piece.table_name for piece in damaged}:
        own = {piece.owner for piece in damaged if piece.table_name == name}
        # Reading a file again does not touch what a purge has left of it.
        owners |= own - home.ledger.purged_owners([tables[name]], own)
    records = [
        *(home.ledger.files_named(owners).values() if owners else ()),
        *no_longer_duplicates(home.ledger, sources),
    ]
    return {each.filename: each for each in records if any(source.name == each.source for source in sources)}


def with_events_to_redo(home: Home, sources: Sequence[Source], request: Request) -> set[str]:
    names = set()
    for table in {table for source in sources for table in source.outputs}:
        if days := request.days_to_redo(table):
            first, last = (day.isoformat() for day in (days.widened_to(table.resolution).first, days.last))
            pieces = home.ledger.pieces(table, days)
            names |= {piece.owner for piece in pieces if any(first <= day <= last for day in piece.digests)}
    return names
