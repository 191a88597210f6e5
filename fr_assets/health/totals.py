"""What the loaded files add up to, and the latest of them. None of it reads every file's record."""

from collections import Counter, defaultdict
from typing import Any

import sqlalchemy as sa

from fr_assets.resources.ledger import Ledger
from fr_assets.resources.ledger_schema import FileRecord, FileState, file_totals, files

OUTCOMES = ("consumed", "ignored", "invalid")


def totals_by_source(ledger: Ledger) -> list[dict[str, Any]]:
    """For each source with a loaded file: `files`, the lines of each outcome, `latest_stamp` and `last_loaded`."""
    totals = file_totals.c

    def total(column: sa.ColumnElement[int], outcome: str) -> sa.ColumnElement[int]:
        return sa.func.sum(sa.case((totals.outcome == outcome, column), else_=0))

    def latest(column: sa.ColumnElement[Any], state: sa.ColumnElement[str]) -> sa.ScalarSelect[Any]:
        own = sa.select(column).where(files.c.source == totals.source, state == FileState.LOADED.value)
        return own.order_by(column.desc()).limit(1).scalar_subquery()

    query = sa.select(
        totals.source,
        total(totals.files, "consumed").label("files"),
        *(total(totals.lines, outcome).label(outcome) for outcome in OUTCOMES),
        # The plus keeps SQLite from an index by state, after which it would have to sort.
        latest(files.c.stamp, sa.literal_column("+state")).label("latest_stamp"),
        latest(files.c.loaded_at, files.c.state).label("last_loaded"),
    )
    return [row._asdict() for row in ledger.select(query.group_by(totals.source).order_by(totals.source))]


def lines_by_reason(ledger: Ledger, outcome: str) -> list[dict[str, Any]]:
    """The commonest first, each with the sources that have it."""
    lines: Counter[str] = Counter()
    found_in = defaultdict(set)
    query = file_totals.select().where(file_totals.c.outcome == outcome).order_by(file_totals.c.reason)
    for row in ledger.select(query):
        lines[row.reason] += row.lines
        found_in[row.reason].add(row.source)
    return [{"reason": key, "lines": n, "sources": ", ".join(sorted(found_in[key]))} for key, n in lines.most_common()]


def latest_files(ledger: Ledger, most: int | None = None) -> list[FileRecord]:
    """The loaded files, the latest load first."""
    query = files.select().where(files.c.state == FileState.LOADED)
    query = query.order_by(files.c.loaded_at.desc(), files.c.filename.desc()).limit(most)
    records = [
        FileRecord(*row)
        for (source,) in ledger.select(sa.select(file_totals.c.source).distinct())
        for row in ledger.select(query.where(files.c.source == source))
    ]
    return sorted(records, key=lambda each: (each.loaded_at, each.filename), reverse=True)[:most]
