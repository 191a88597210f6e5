"""The part of the ledger that says what is wrong, and which checks and reports are still owed.

- A *state* for each partition of each table, in the lake or in a store. The transaction that writes a partition marks
  it as unchecked and unreported, so a crash cannot lose either.
- A *finding* for each partition on which a check failed. It stays until that check passes on that partition.
- *Notes* of what has been done once and must not be repeated, such as the alerts that were sent.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import date
from enum import StrEnum
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.sqlite import insert

from fr_assets.resources.ledger import Ledger, put
from fr_assets.resources.ledger_schema import findings, notes, states
from fr_assets.resources.minutes import ChangedMinutes
from fr_assets.resources.table import Days, Table

ALL_DAYS = Days()
# A note from the start of a purge until the tables that it freezes are marked so, which may be in a later run.
PURGING = "purging"
_UNCOUNTED = sa.select(states.c.asset, states.c.partition).where(
    states.c.unchecked == sa.true(), states.c.rows.is_(None)
)


class Topic(StrEnum):
    # Whether it was `upgraded` from version 1 or is `purging`, and the `dagster instance` that has its events.
    LEDGER = "ledger"
    # By check: the fingerprint of the rules under which all partitions were checked.
    CHECK_RULES = "check rules"
    # By problem: when it was first seen, and what an alert said of it.
    FIRST_SEEN = "first seen"
    ALERTED = "alerted"
    ALERT_FAILURE = "alert failure"
    # By check: the result that Dagster shows.
    REPORTED_CHECKS = "reported checks"
    # The names of loaded files that no event in Dagster lists yet.
    UNREPORTED_FILES = "unreported files"
    # By sentence: the state of the home's `defs/` in which a file did not load.
    BROKEN_DEFS = "broken defs"
    # By step: the rules and the revision at which it last had nothing to do, so that it need only look at later ones.
    CHECKPOINTS = "checkpoints"
    # By folder of the lake: the fingerprint of small files that could not be merged.
    UNMERGEABLE = "unmergeable"
    # By damaged file of the lake: its signature when it was last searched for sound rows.
    SEARCHED = "searched"
    # By slow step: the time before which no sensor starts it again.
    RESTING = "resting"
    # By step and period: the fingerprint of lake rows from which its query gives no row.
    NOTHING_TO_PUBLISH = "nothing to publish"
    # By asset of a store: where it has put private rows.
    PRIVATE_COPIES = "private copies"
    # By kind of id: how far its retention has got, and what each table was last searched for.
    PSEUDONYMS = "pseudonyms"
    # What a feed keeps, under names of its own, beside its raw files.
    FEEDS = "feeds"
    # What a check that watches the present keeps, under names of its own.
    WATCHES = "watches"


@dataclass(frozen=True, slots=True)
class State:
    asset: str
    partition: date
    # None from before a store is written until its rows are counted.
    rows: int | None
    details: dict[str, Any] | None
    unchecked: bool
    unreported: bool
    # The versions in Dagster's last event of it. Without `reported_code`, the event is due again.
    reported_code: str | None
    reported_data: str | None
    # The last count before the latest write.
    rows_before: int | None
    # The minutes of the day that have changed since it was checked. None if that is not known.
    unchecked_minutes: list[int] | None


@dataclass(frozen=True, slots=True)
class StoredFinding:
    asset: str
    check_name: str
    partition: date
    message: str
    # Tells apart several findings of one partition.
    subject: str = ""


def owe(
    connection: sa.Connection,
    written: Iterable[tuple[str, date, int | None, Mapping[str, Any] | None]],
    minutes: ChangedMinutes | None = None,
) -> None:
    """Records that partitions were written, each as (asset, partition, rows, details), and in which minutes."""
    rows = [
        {"asset": asset, "partition": partition, "rows": count, "details": details}
        | {"unchecked_minutes": _unchecked_minutes(connection, asset, partition, minutes or {})}
        for asset, partition, count, details in written
    ]
    if rows:
        new = insert(states).values(unchecked=True, unreported=True)
        names = ("rows", "details", "unchecked", "unreported", "unchecked_minutes")
        before = {"rows_before": sa.func.coalesce(states.c.rows, states.c.rows_before)}
        connection.execute(new.on_conflict_do_update(set_={name: new.excluded[name] for name in names} | before), rows)


def _unchecked_minutes(
    connection: sa.Connection, asset: str, partition: date, minutes: ChangedMinutes
) -> list[int] | None:
    if (changed := minutes.get((asset, partition))) is None:
        return None
    query = sa.select(states.c.unchecked, states.c.unchecked_minutes).filter_by(asset=asset, partition=partition)
    old = connection.execute(query).first()
    earlier = old.unchecked_minutes if old and old.unchecked else []
    return None if earlier is None else sorted({*earlier, *changed})


class HealthRecord:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def states(self, table: Table, *conditions: sa.ColumnElement[bool], days: Days = ALL_DAYS) -> list[State]:
        query = states.select().where(_of(table, days), *conditions).order_by(states.c.partition)
        return [State(*row) for row in self._ledger.select(query)]

    def assets(self, *conditions: sa.ColumnElement[bool]) -> set[str]:
        """The keys of the tables that have a state which meets the conditions."""
        return {key for (key,) in self._ledger.select(sa.select(states.c.asset).distinct().where(*conditions))}

    def unchecked_assets(self) -> set[str]:
        return self.assets(states.c.unchecked == sa.true())

    def uncounted(self, table: Table) -> set[date]:
        """The partitions of a store's table that a run began to write, and has not counted."""
        return {each.partition for each in self.states(table, states.c.rows.is_(None))}

    def begin_writing(
        self, partitions: Mapping[Table, Collection[date]], minutes: ChangedMinutes | None = None
    ) -> None:
        """Call this before a store commits, since the ledger cannot commit together with it."""
        self.owe(((table.key, day, None, None) for table, days in partitions.items() for day in days), minutes)

    def end_writing(self, counts: Iterable[tuple[str, date, int]]) -> None:
        """Records the rows of a store's partitions, each as (asset, partition, rows), once they are written."""
        written = [(*each, None) for each in counts]
        begun = {(each.asset, each.partition): () for each in self._ledger.select(_UNCOUNTED)} if written else {}
        self.owe(written, begun)

    def owe(
        self,
        written: Iterable[tuple[str, date, int | None, Mapping[str, Any] | None]],
        minutes: ChangedMinutes | None = None,
    ) -> None:
        if listed := list(written):
            with self._ledger.transaction() as connection:
                owe(connection, listed, minutes)

    def update(self, columns: Sequence[str], values: Iterable[tuple[object, ...]]) -> None:
        """Sets columns of states, each given as (asset, partition, *values). A new state is one without rows."""
        blank = {"rows": 0, "unchecked": False, "unreported": False}
        if rows := [blank | dict(zip(("asset", "partition", *columns), each, strict=True)) for each in values]:
            new = insert(states)
            with self._ledger.transaction() as connection:
                connection.execute(new.on_conflict_do_update(set_={name: new.excluded[name] for name in columns}), rows)

    def report_again(self, spans: Iterable[tuple[Table, Days]]) -> None:
        if listed := list(spans):
            with self._ledger.transaction() as connection:
                for table, days in listed:
                    reported = _of(table, days) & ~states.c.unreported
                    connection.execute(states.update().where(reported).values(reported_code=None))

    def findings(self, table: Table | None = None, check_name: str | None = None) -> list[StoredFinding]:
        query = findings.select().order_by(*findings.primary_key)
        if table:
            query = query.filter_by(asset=table.key)
        if check_name:
            query = query.filter_by(check_name=check_name)
        return [StoredFinding(**row._asdict()) for row in self._ledger.select(query)]

    def replace_findings(self, old: Collection[StoredFinding], new: Collection[StoredFinding]) -> None:
        if set(old) == set(new):
            return
        with self._ledger.transaction() as connection:
            for each in old:
                connection.execute(findings.delete().filter_by(**asdict(each)))
            put(connection, findings, map(asdict, new))

    def notes(self, topic: Topic) -> dict[str, str]:
        query = sa.select(notes.c.name, notes.c.value).filter_by(topic=topic)
        return {name: value for name, value in self._ledger.select(query)}

    def note(self, topic: Topic, values: Mapping[str, str | None]) -> None:
        """None removes a note."""
        if not values:
            return
        with self._ledger.transaction() as connection:
            if gone := [{"gone": name} for name, value in values.items() if value is None]:
                connection.execute(notes.delete().filter_by(topic=topic, name=sa.bindparam("gone")), gone)
            put_notes(connection, topic, {name: value for name, value in values.items() if value is not None})

    def replace_notes(self, topic: Topic, values: Mapping[str, str]) -> None:
        old = self.notes(topic)
        self.note(topic, {name: values.get(name) for name in {*old, *values} if old.get(name) != values.get(name)})


def put_notes(connection: sa.Connection, topic: Topic, values: Mapping[str, str]) -> None:
    put(connection, notes, ({"topic": topic, "name": name, "value": value} for name, value in values.items()))


def _of(table: Table, days: Days) -> sa.ColumnElement[bool]:
    days = days.widened_to(table.grain)
    return (states.c.asset == table.key) & states.c.partition.between(days.first, days.last)
