"""Checkpoints spare a step from going through all of history to find its work.

A checkpoint says that under these rules, at this revision of the ledger, the step had nothing to do. Only what was
written later can then be stale. Without one, the step looks at everything, and so finds the same work.
"""

from collections.abc import Iterable
from datetime import date

import sqlalchemy as sa

from fr_assets.home import Home
from fr_assets.resources.health_record import Topic
from fr_assets.resources.ledger_schema import file_changes, notes, partitions
from fr_assets.resources.table import Days


def checkpoint(rules: str, revision: int) -> str:
    return f"{rules} {revision}"


def latest_revision(home: Home, of: sa.Table) -> int:
    """Of `partitions` or of `file_changes`, which are numbered apart."""
    return int(home.ledger.select(sa.select(sa.func.max(of.c.revision)))[0][0] or 0)


def partitions_changed_since(home: Home, step: str, rules: str) -> list[tuple[str, date]] | None:
    """Table names and partitions; None without a checkpoint under these rules."""
    if (revision := _revision_at(home, step, rules)) is None:
        return None
    query = sa.select(*partitions.c["table_name", "partition"]).where(partitions.c.revision > revision)
    return [(name, partition) for name, partition in home.ledger.select(query)]


def files_changed_since(home: Home, step: str, rules: str) -> set[str] | None:
    if (revision := _revision_at(home, step, rules)) is None:
        return None
    query = sa.select(file_changes.c.filename).where(file_changes.c.revision > revision)
    return {filename for (filename,) in home.ledger.select(query)}


def covering(ranges: Iterable[Days]) -> Days | None:
    listed = list(ranges)
    return Days(min(each.first for each in listed), max(each.last for each in listed)) if listed else None


def _revision_at(home: Home, step: str, rules: str) -> int | None:
    for (value,) in home.ledger.select(sa.select(notes.c.value).filter_by(topic=Topic.CHECKPOINTS, name=step)):
        noted_rules, _, revision = value.partition(" ")
        return int(revision) if noted_rules == rules else None
    return None
