"""Problems of delivery: of a feed, and the gaps, silence and empty files of a source that is due at fixed times."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

import sqlalchemy as sa

from fr_assets.catalog.catalog import Catalog
from fr_assets.graph.built_in_checks import FEED_DELIVERS, NO_MISSING_SLOTS, NOT_BEHIND, CheckKey, of_source
from fr_assets.health.problem import Problem, Severity
from fr_assets.health.tables import behind
from fr_assets.home import Home
from fr_assets.ingest.inbox import InboxScan
from fr_assets.ingest.source import Source
from fr_assets.resources.errors import StoreError
from fr_assets.resources.ledger import Ledger
from fr_assets.resources.ledger_schema import DELAY_DAYS, NOT_INHERITED, files, slot_gaps, slot_lengths
from fr_assets.resources.slot_gaps import gaps_between

# A file that is loaded within two slots of its stamp, or within this time, shows that its feed is live.
ON_TIME = timedelta(hours=1)
# A live feed has stopped when its newest stamp is this many slots old, or this many files in a row are empty.
SLOTS_OF_PATIENCE = 3


def missing_slots(source: Source, ledger: Ledger) -> list[tuple[datetime, datetime, int]]:
    """The gaps between the timestamps of a source's files, each as (first slot, last slot, number of slots)."""
    if (slot := source.slot) is None:
        return []
    # One query, so that the gaps belong to the length. A source without gaps gives one row of NULLs.
    kept = ledger.select(
        sa.select(*slot_gaps.c["first", "last"])
        .outerjoin_from(slot_lengths, slot_gaps, slot_gaps.c.source == slot_lengths.c.source)
        .where(slot_lengths.c.source == source.name, slot_lengths.c.seconds == slot.total_seconds())
        .order_by(slot_gaps.c.first)
    )
    gaps = [(first, last) for first, last in kept if first] if kept else gaps_between(ledger.stamps(source.name), slot)
    return [(datetime.min + first * slot, datetime.min + last * slot, last - first + 1) for first, last in gaps]


def fetching_problems(home: Home, catalog: Catalog) -> Iterator[Problem]:
    for feed in catalog.feeds:
        its_tables = behind(catalog, [feed.source.key])
        try:
            for problem in feed.problems(home):
                yield replace(
                    problem, shown_on=(*problem.shown_on, *(its_tables if problem.check == NOT_BEHIND else ()))
                )
        except StoreError as error:
            yield Problem(
                Severity.ERROR, NOT_BEHIND, feed.key, str(error), (CheckKey(feed.key, NOT_BEHIND), *its_tables)
            )


def feed_problems(
    home: Home, sources: Sequence[Source], inbox: InboxScan, now: datetime, fed: Collection[Source] = ()
) -> Iterator[Problem]:
    """The files of a source that is now `fed` are expected to stop."""
    for source in sources:
        for first, last, count in missing_slots(source, home.ledger):
            slots = (
                f"These {count:,} time slots, up to {last:%Y-%m-%d %H:%M}, have" if count > 1 else "This time slot has"
            )
            subject, message = f"{source.name} {first:%Y-%m-%d %H:%M}", f"{slots} no file."
            yield Problem(Severity.WARNING, NO_MISSING_SLOTS, subject, message, of_source(source, NO_MISSING_SLOTS))
        if (
            source.slot
            and source not in fed
            and (stopped := _why_stopped(home.ledger, source, source.slot, inbox, now))
        ):
            yield Problem(
                Severity.WARNING, FEED_DELIVERS, f"feed {source.name}", stopped, of_source(source, FEED_DELIVERS)
            )


def _why_stopped(ledger: Ledger, source: Source, slot: timedelta, inbox: InboxScan, now: datetime) -> str | None:
    on_time = max(2 * slot, ON_TIME)
    # A stamp far ahead is a mistake, and must not hide the silence.
    arrived = sa.select(files.c.stamp).where(files.c.source == source.name, sa.text(NOT_INHERITED))
    # The plus keeps SQLite from the index by stamp, in which it would try every file of a feed that was never live.
    was_on_time = arrived.where(
        sa.literal_column(DELAY_DAYS) <= on_time / timedelta(days=1),
        sa.literal_column("+stamp", sa.DateTime) <= now + on_time,
    )
    if not ledger.select(was_on_time.limit(1)):
        return None
    newest_first = arrived.where(files.c.stamp <= now + on_time).order_by(files.c.stamp.desc())
    latest = ledger.select(newest_first.add_columns(files.c.consumed, files.c.ignored).limit(SLOTS_OF_PATIENCE))
    waiting = [file.facts.stamp for file in inbox.pending if file.source is source and file.facts.stamp]
    newest = max([latest[0].stamp, *(stamp for stamp in waiting if stamp <= now + on_time)])
    if now - newest > SLOTS_OF_PATIENCE * slot:
        return f"It is silent: its newest file is stamped {newest:%Y-%m-%d %H:%M}. Check what delivers them."
    if len(latest) == SLOTS_OF_PATIENCE and not any(each.consumed or each.ignored for each in latest):
        return "Its latest files are all empty, or have no valid line. Check what writes them."
    return None
