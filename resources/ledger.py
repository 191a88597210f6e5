"""The ledger: which files were seen and loaded, and what each partition of the lake holds and was made from."""

import json
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from datetime import date, datetime
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from fr_assets.resources.errors import StoreError
from fr_assets.resources.file_summaries import keeping_summaries
from fr_assets.resources.ledger_format import LEDGER_FORMAT
from fr_assets.resources.ledger_schema import (
    FileRecord,
    FileState,
    Outcome,
    Partition,
    Piece,
    Purge,
    SeenPath,
    expired_ids,
    files,
    partitions,
    pieces,
    purges,
    schema,
    seen_paths,
)
from fr_assets.resources.slot_gaps import keeping_gaps
from fr_assets.resources.table import Days, Table


class Ledger:
    def __init__(self, path: Path) -> None:
        self.path = path
        url = sa.URL.create("sqlite", database=str(path))
        self._engine = sa.create_engine(url, connect_args={"timeout": 60}, isolation_level="AUTOCOMMIT")
        # A commit is the deletion of the journal, which only this mode flushes to disk.
        sa.event.listen(self._engine, "connect", lambda sqlite, _: sqlite.execute("PRAGMA synchronous = EXTRA"))
        # A finding may have quoted an id that is forgotten later.
        sa.event.listen(self._engine, "connect", lambda sqlite, _: sqlite.execute("PRAGMA secure_delete = ON"))
        with self._connect() as connection:
            is_current = LEDGER_FORMAT.is_current(path, _format_version(connection))
        if not is_current:
            self._create_or_upgrade()

    def _create_or_upgrade(self) -> None:
        with self.transaction() as connection:

            def record(version: int) -> None:
                connection.exec_driver_sql(f"PRAGMA user_version = {version}")

            if stored := _format_version(connection):
                LEDGER_FORMAT.upgrade(connection, stored, record)
            else:
                schema.create_all(connection)
                record(LEDGER_FORMAT.version)

    @contextmanager
    def _connect(self) -> Iterator[sa.Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except sa.exc.DatabaseError as error:
            raise StoreError(f"Cannot use the ledger {self.path}: {error.orig}.") from error

    @contextmanager
    def transaction(self) -> Iterator[sa.Connection]:
        with self._connect() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            try:
                yield connection
            except BaseException:
                connection.connection.rollback()
                raise
            connection.exec_driver_sql("COMMIT")

    def select(self, query: "sa.Select[*tuple[Any, ...]]") -> list["sa.Row[*tuple[Any, ...]]"]:
        with self._connect() as connection:
            return list(connection.execute(query))

    def pairs(self, query: "sa.Select[*tuple[Any, ...]]") -> dict[Any, Any]:
        """Two columns of texts or numbers. Over a whole inbox, this takes half the time of `select`."""
        with self._connect() as connection, connection.execute(query) as result:
            return dict(result.cursor.fetchall())

    def files(self, sources: Iterable[str] | None = None, *conditions: sa.ColumnElement[bool]) -> dict[str, FileRecord]:
        """File records by name. There may be a million, so frequent callers should pass conditions."""
        query = files.select().where(*conditions)
        if sources is not None:
            query = query.where(files.c.source.in_(list(sources)))
        # Asked for this order, SQLite would rather go through all files by name than use an index.
        return {row[0]: FileRecord(*row) for row in sorted(self.select(query), key=lambda row: row[0])}

    def files_named(self, filenames: Iterable[str]) -> dict[str, FileRecord]:
        return self.files(None, files.c.filename.in_(_as_subquery(filenames)))

    def files_with_contents(self, source: str, contents: Iterable[str]) -> dict[str, FileRecord]:
        """In any state: asked for one, SQLite would go through all of the source's files in that state."""
        return self.files([source], files.c.content.in_(_as_subquery(contents)))

    def stamps(self, source: str) -> list[datetime]:
        """The timestamps of a source's files that count."""
        counting = files.c.stamp.is_not(None) & files.c.state.in_([FileState.LOADED, FileState.INHERITED])
        return [stamp for (stamp,) in self.select(sa.select(files.c.stamp).where(files.c.source == source, counting))]

    def seen_paths(self, *conditions: sa.ColumnElement[bool], **equal: str) -> dict[str, SeenPath]:
        query = sa.select(*seen_paths.c["path", "signature", "outcome", "content", "cause", "log"])
        return {row[0]: SeenPath(*row) for row in self.select(query.where(*conditions).filter_by(**equal))}

    def seen_at(self, paths: Iterable[str]) -> dict[str, SeenPath]:
        return self.seen_paths(seen_paths.c.path.in_(_as_subquery(paths)))

    def seen_holding(self, logs: Iterable[str]) -> dict[str, SeenPath]:
        return self.seen_paths(seen_paths.c.log.is_not(None), seen_paths.c.log.in_(_as_subquery(logs)))

    def not_accepted(self) -> dict[str, SeenPath]:
        return self.seen_paths(seen_paths.c.outcome.in_([Outcome.REFUSED, Outcome.UNRECOGNISED]))

    def retracted(self) -> list[str]:
        query = sa.select(files.c.filename).where(files.c.state == FileState.RETRACTED)
        return sorted(filename for (filename,) in self.select(query))

    def pieces(self, table: Table, days: Days | None = None, owners: Iterable[str] | None = None) -> list[Piece]:
        query = pieces.select().order_by(*pieces.c["partition", "owner", "part"])
        if owners is None:
            return [Piece(*row) for row in self.select(query.where(_in(pieces, table, days)))]
        # Asked for the table too, SQLite would go through all of its pieces.
        found = [Piece(*row) for row in self.select(query.where(pieces.c.owner.in_(_as_subquery(owners))))]
        wanted = (days or Days()).widened_to(table.grain)
        return [piece for piece in found if piece.table_name == table.name and piece.partition in wanted]

    def pieces_at(self, paths: Iterable[str]) -> list[Piece]:
        query = pieces.select().where(pieces.c.path.in_(_as_subquery(paths))).order_by(*pieces.c["path", "first_row"])
        return [Piece(*row) for row in self.select(query)]

    def signatures(self) -> dict[str, dict[str, str | None]]:
        """The signature of each Parquet file, by the name of its table and by its path."""
        found: dict[str, dict[str, str | None]] = defaultdict(dict)
        query = sa.select(*pieces.c["table_name", "path", "signature"]).where(sa.text("first_row = 0"))
        for name, path, signature in self.select(query):
            found[name][path] = signature
        return found

    def pieces_in(self, table: Table, wanted: Collection[date]) -> list[Piece]:
        found = self.pieces(table, Days(min(wanted), max(wanted))) if wanted else []
        return [piece for piece in found if piece.partition in wanted]

    def damaged_pieces(self, *tables: Table) -> list[Piece]:
        damaged = pieces.c.damage.is_not(None) & pieces.c.table_name.in_([table.name for table in tables])
        return [Piece(*row) for row in self.select(pieces.select().where(damaged))]

    def damaged_partitions(self, table: Table) -> set[date]:
        return {piece.partition for piece in self.damaged_pieces(table)}

    def partitions(self, table: Table, days: Days | None = None) -> dict[date, Partition]:
        query = partitions.select().where(_in(partitions, table, days)).order_by(partitions.c.partition)
        return {row[1]: Partition(*row) for row in self.select(query)}

    def purges(self, table: Table, owners: Iterable[str] | None = None) -> list[Purge]:
        query = purges.select().where(purges.c.table_name == table.name).order_by(purges.c.partition, purges.c.owner)
        if owners is not None:
            query = query.where(purges.c.owner.in_(_as_subquery(owners)))
        return [Purge(*row) for row in self.select(query)] if table.private else []

    def purged_partitions(self, table: Table, days: Days | None = None) -> set[date]:
        query = sa.select(purges.c.partition).distinct().where(_in(purges, table, days), purges.c.rows > 0)
        return {partition for (partition,) in self.select(query)} if table.private else set()

    def purged_owners(self, tables: Iterable[Table], owners: Iterable[str]) -> set[str]:
        """Those of the owners that retention has dealt with in any of the tables."""
        private = {table.name for table in tables if table.private}
        query = sa.select(*purges.c["table_name", "owner"]).where(purges.c.owner.in_(_as_subquery(owners)))
        return {owner for name, owner in self.select(query) if name in private}

    def has_expired_ids(self, scope: str) -> bool:
        return bool(self.select(expired_ids.select().filter_by(scope=scope).limit(1)))

    def expired_among(self, scope: str, pseudonyms: Iterable[str]) -> set[str]:
        query = sa.select(expired_ids.c.pseudonym).where(expired_ids.c.pseudonym.in_(_as_subquery(pseudonyms)))
        return {pseudonym for (pseudonym,) in self.select(query.filter_by(scope=scope))}

    def add_expired_ids(self, scope: str, pseudonyms: Iterable[str]) -> None:
        with self.transaction() as connection:
            put(connection, expired_ids, ({"scope": scope, "pseudonym": each} for each in sorted(pseudonyms)))

    def close(self) -> None:
        self._engine.dispose()


def _format_version(connection: sa.Connection) -> int:
    return int(connection.exec_driver_sql("PRAGMA user_version").scalar_one())


def _in(rows: sa.Table, table: Table, days: Days | None) -> sa.ColumnElement[bool]:
    days = (days or Days()).widened_to(table.grain)
    return (rows.c.table_name == table.name) & rows.c.partition.between(days.first, days.last)


def _as_subquery(texts: Iterable[str]) -> "sa.Select[Any]":
    """A subquery over the values, bound as one JSON parameter so that there can be any number of them."""
    return sa.select(sa.func.json_each(json.dumps(list(texts))).table_valued("value").c.value)


def starting_with(column: "sa.ColumnElement[str]", start: str) -> sa.ColumnElement[bool]:
    """Unlike LIKE, this uses the column's index."""
    return (column >= start) & (column < start + chr(sys.maxunicode))


def put(connection: sa.Connection, table: sa.Table, rows: Iterable[Mapping[str, Any]]) -> None:
    """Inserts rows, replacing any with the same key."""
    if listed := list(rows):
        connection.execute(table.insert().prefix_with("OR REPLACE"), listed)


def put_files(connection: sa.Connection, records: Iterable[FileRecord]) -> None:
    """Also keeps the summaries of the files. Write their pieces first, since those tell which files are late."""
    if by_name := {record.filename: record for record in records}:
        with keeping_summaries(connection, by_name), keeping_gaps(connection, by_name):
            put(connection, files, map(asdict, by_name.values()))
