"""Problems of a source whose files are due at fixed times: gaps, silence, and files that are all empty."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import pairwise

import sqlalchemy as sa

from fr_assets.graph.built_in_checks import FEED_DELIVERS, NO_MISSING_SLOTS, of_source
from fr_assets.health.problem import Problem, Severity
from fr_assets.home import Home
from fr_assets.ingest.inbox import InboxScan
from fr_assets.ingest.source import Source
from fr_assets.resources.ledger import FileState, Ledger, files

# A file that is loaded within two slots of its stamp, or within this time, shows that its feed is live.
ON_TIME = timedelta(hours=1)
# A live feed has stopped when its newest stamp is this many slots old, or this many files in a row are empty.
SLOTS_OF_PATIENCE = 3


def missing_slots(source: Source, ledger: Ledger) -> list[tuple[datetime, datetime, int]]:
    """The gaps between the timestamps of a source's files, each as (first slot, last slot, number of slots)."""
    if (slot := source.slot) is None:
        return []
    # Round to the nearest slot, since logs rotate a second or two early or late.
    filled = sorted({(stamp + slot / 2 - datetime.min) // slot for stamp in ledger.stamps(source.name)})
    gaps = [(earlier + 1, later - 1) for earlier, later in pairwise(filled) if later - earlier > 1]
    return [(datetime.min + first * slot, datetime.min + last * slot, last - first + 1) for first, last in gaps]


def feed_problems(home: Home, sources: Sequence[Source], inbox: InboxScan, now: datetime) -> Iterator[Problem]:
    for source in sources:
        for first, last, count in missing_slots(source, home.ledger):
            slots = (
                f"These {count:,} time slots, up to {last:%Y-%m-%d %H:%M}, have" if count > 1 else "This time slot has"
            )
            subject, message = f"{source.name} {first:%Y-%m-%d %H:%M}", f"{slots} no file."
            yield Problem(Severity.WARNING, NO_MISSING_SLOTS, subject, message, of_source(source, NO_MISSING_SLOTS))
        if source.slot and (stopped := _why_stopped(home.ledger, source, source.slot, inbox, now)):
            yield Problem(
                Severity.WARNING, FEED_DELIVERS, f"feed {source.name}", stopped, of_source(source, FEED_DELIVERS)
            )


def _why_stopped(ledger: Ledger, source: Source, slot: timedelta, inbox: InboxScan, now: datetime) -> str | None:
    on_time = max(2 * slot, ON_TIME)
    # A stamp far ahead is a mistake, and must not hide the silence.
    arrived = (files.c.source == source.name, files.c.state != FileState.INHERITED, files.c.stamp <= now + on_time)
    delay_days = sa.func.abs(sa.func.julianday(files.c.loaded_at) - sa.func.julianday(files.c.stamp))
    newest_first = sa.select(files.c.stamp).where(*arrived).order_by(files.c.stamp.desc())
    if not ledger.select(newest_first.where(delay_days <= on_time / timedelta(days=1)).limit(1)):
        return None
    latest = ledger.select(newest_first.add_columns(files.c.consumed, files.c.ignored).limit(SLOTS_OF_PATIENCE))
    waiting = [file.facts.stamp for file in inbox.pending if file.source is source and file.facts.stamp]
    newest = max([latest[0].stamp, *(stamp for stamp in waiting if stamp <= now + on_time)])
    if now - newest > SLOTS_OF_PATIENCE * slot:
        return f"It is silent: its newest file is stamped {newest:%Y-%m-%d %H:%M}. Check what delivers them."
    if len(latest) == SLOTS_OF_PATIENCE and not any(each.consumed or each.ignored for each in latest):
        return "Its latest files are all empty, or have no valid line. Check what writes them."
    return None
