"""The check that a source's events do not come both by a feed and in files, which would count them twice."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from functools import partial

import sqlalchemy as sa

from fr_assets.graph.step import Check
from fr_assets.home import Home
from fr_assets.ingest.raw_file import is_from_feed
from fr_assets.ingest.source import Source
from fr_assets.resources.ledger import starting_with
from fr_assets.resources.ledger_schema import FileState, Piece, files
from fr_assets.resources.minutes import MINUTES_IN_DAY, by_day, sums_of
from fr_assets.resources.table import Table
from fr_assets.text.sentences import listed

MINUTE = timedelta(minutes=1)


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
        by_file = _inherited(home, source, partitions)
        for piece in (piece for piece in own if not is_from_feed(piece.owner)):
            by_file[piece.owner] |= _moments(table, piece)
        fed = {each for piece in own if by_file and is_from_feed(piece.owner) for each in _moments(table, piece)}
        if shared := {name: both for name, moments in sorted(by_file.items()) if (both := moments & fed)}:
            minutes = set().union(*shared.values())
            day, first = min(minutes)
            advice = (
                "If that is the moment of the switch, accept it in ignore_problems. Else retract"
                if len(minutes) == 1
                else "They probably count twice: retract"
            )
            return (
                f"A topic has events of the same minutes as {listed(list(shared))}: {len(minutes):,} from {day} "
                f"{first // 60:02}:{first % 60:02} on. {advice} the topic's files or those, unless they are inherited."
            )
    return None


def _inherited(home: Home, source: Source, days: Sequence[date]) -> dict[str, set[tuple[str, int]]]:
    """The minutes of a predecessor's files, which have no rows in the lake. A file's slot ends at its stamp."""
    found: dict[str, set[tuple[str, int]]] = defaultdict(set)
    if slot := source.slot:
        start, end = datetime.combine(min(days), time()), datetime.combine(max(days), time.max) + slot
        wanted = files.c.stamp.between(start, end), files.c.state == FileState.INHERITED
        for name, record in home.ledger.files([source.name], *wanted).items():
            times = ((record.stamp or end) - (n + 1) * MINUTE for n in range(slot // MINUTE))
            found[name] = {(day.isoformat(), minute) for day, minutes in by_day(times).items() for minute in minutes}
    return found


def _moments(table: Table, piece: Piece) -> set[tuple[str, int]]:
    """The days and minutes in which it may have rows."""
    sums = sums_of(table, piece)
    minutes = range(MINUTES_IN_DAY) if sums is None else [minute for minute, _, _ in sums]
    return {(day, minute) for day in piece.digests for minute in minutes}
