"""The check that a source's events do not come both by a feed and in files, which would count them twice."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from functools import partial

import sqlalchemy as sa

from fr_assets.graph.step import Check
from fr_assets.home import Home
from fr_assets.ingest.raw_file import is_from_feed
from fr_assets.ingest.source import Source
from fr_assets.resources.ledger import Piece, files, starting_with
from fr_assets.resources.minutes import MINUTES_IN_DAY, sums_of
from fr_assets.resources.table import Table
from fr_assets.text.sentences import listed


def overlap_checks(sources: Sequence[Source]) -> Iterator[Check]:
    """Also for a source that has no feed now, since its feed's files stay."""
    by_table = defaultdict(list)
    for source in sources:
        if source.can_be_fed and not source.allows_overlap:
            by_table[next(iter(source.outputs))].append(source)
    for table, its_sources in by_table.items():
        description = "No stretch of time has a source's events both from a topic and from files."
        yield Check(table, "by_topic_or_by_file", description, partial(_overlap, table, its_sources), True, rules="1")


def _overlap(table: Table, sources: Sequence[Source], home: Home, partitions: list[date]) -> str | None:
    for source in sources:
        if not home.ledger.select(
            sa.select(1).where(starting_with(files.c.filename, source.start_of_feed_names)).limit(1)
        ):
            continue
        pieces = home.ledger.pieces_in(table, partitions)
        records = home.ledger.files_named(piece.owner for piece in pieces)
        own = [piece for piece in pieces if records[piece.owner].source == source.name]
        if not (by_file := [piece for piece in own if not is_from_feed(piece.owner)]):
            continue
        fed = {moment for piece in own if is_from_feed(piece.owner) for moment in _moments(table, piece)}
        if twice := sorted({piece.owner for piece in by_file if not fed.isdisjoint(_moments(table, piece))}):
            return (
                f"A topic has events of the same times as {listed(twice)}, so they probably count twice. "
                "Retract those files, or the topic's."
            )
    return None


def _moments(table: Table, piece: Piece) -> set[tuple[str, int]]:
    """The days and minutes in which it may have rows."""
    sums = sums_of(table, piece)
    minutes = range(MINUTES_IN_DAY) if sums is None else [minute for minute, _, _ in sums]
    return {(day, minute) for day in piece.digests for minute in minutes}
