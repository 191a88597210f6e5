"""The files of one transaction, and moving rows between the database and DuckDB, where changes are computed."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

import pyarrow as pa
import sqlalchemy as sa

from fr_assets.pipelines.fundraising.pgehres import schema
from fr_assets.resources import duck
from fr_assets.resources.batching import chunks
from fr_assets.resources.database import Database
from fr_assets.resources.lake import Lake
from fr_assets.resources.ledger_schema import Piece
from fr_assets.resources.piece_files import is_merged
from fr_assets.resources.sql import sql_beside
from fr_assets.resources.table import Table

sql = sql_beside(__file__)

VALUES_PER_DELETE = 5000
ARROW_TYPES = {"int": pa.int64(), "Decimal": pa.int64(), "str": pa.string(), "datetime": pa.timestamp("s")}


@dataclass
class Changes:
    """What a batch did to a table with days."""

    # The minutes that changed on each day; None if they are not known.
    minutes: Mapping[date, set[int] | None] = field(default_factory=dict)
    # How many rows each day has gained, if that is known.
    gained: Mapping[date, int] | None = None


@dataclass
class Batch:
    database: Database
    connection: sa.Connection
    cursor: duck.Connection
    lake: Lake
    parameters: Mapping[str, object]
    # The names of the files whose rows are inserted.
    incoming: list[str]
    # The ids of the files whose existing rows are deleted.
    outgoing: list[int]
    # Ids, by name, of files that are up to date in the database once this batch commits. `attach_events` finds more.
    current: dict[str, int]
    # Files that are not up to date, unless `current` has them.
    behind: Collection[str] = ()
    # For the incoming files that have only grown, the last line whose rows the database holds. Those rows stay.
    grown: Mapping[str, int] = field(default_factory=dict)
    inserted: Counter[sa.Table] = field(default_factory=Counter)
    deleted: Counter[sa.Table] = field(default_factory=Counter)

    def compute(self, name: str, **parameters: object) -> None:
        """Makes a table in DuckDB from the SQL file of that name."""
        query = f"CREATE OR REPLACE TEMP TABLE {name} AS\n{sql(name).text}"
        duck.execute(self.cursor, query, {**self.parameters, **parameters})

    def values(self, query: str) -> list[Any]:
        return [row[0] for row in self.cursor.execute(query).fetchall()]

    def fetch(
        self, name: str, query: "sa.Select[*tuple[Any, ...]]", conditions: Iterable[sa.ColumnElement[bool]]
    ) -> None:
        """Copies into DuckDB the rows of the database that meet any of the conditions."""
        self.cursor.register(name, fetch(self.connection, query, conditions))

    def fetch_text_keys(self, texts: Iterable[str]) -> None:
        self.cursor.register("text_keys", self.database.text_keys(self.connection, set(texts)))

    def attach_new_events(self, events: Table) -> bool:
        """Makes the incoming events that the database lacks readable under their table's name. False if it has none."""
        pieces = self.lake.ledger.pieces(events, owners=self.incoming)
        known = {name: self.grown.get(name, 0) for name in {piece.owner for piece in pieces}}
        lines = {"name": pa.array(known, pa.string()), "known": pa.array(known.values(), pa.int64())}
        self.cursor.register("known_lines", pa.table(lines))
        # The first test lets DuckDB skip most of a file that grew.
        is_new = (
            f"line_number > {min(known.values(), default=0)} "
            "AND EXISTS (FROM known_lines WHERE name = filename AND line_number > known)"
        )
        paths = self.lake.paths(pieces)
        has_others = any(known.values()) or any(is_merged(piece.path) for piece in pieces)
        duck.attach(self.cursor, events, paths, where=is_new if has_others else None)
        return bool(pieces)

    def attach_events(self, events: Table, pieces: Sequence[Piece], where: str | None = None) -> None:
        """Also gives the cursor the ids of the pieces' files."""
        unknown = sorted({piece.owner for piece in pieces}.difference(self.current, self.behind))
        files, marks = schema.files, schema.published_files
        query = sa.select(marks.c.filename, marks.c.file_id).join_from(files, marks, marks.c.file_id == files.c.id)
        for some in chunks(unknown, 999):
            found = self.connection.execute(query.where(files.c.filename.in_(some)))
            self.current |= {name: file_id for name, file_id in found if name in some}
        self.register_files()
        duck.attach(self.cursor, events, self.lake.paths(pieces), where=where)

    def register_files(self) -> None:
        """Gives the cursor `incoming` and `current` as the tables `batch_files` and `current_files`."""
        for name, filenames in {"batch_files": self.incoming, "current_files": list(self.current)}.items():
            ids = pa.array([self.current[filename] for filename in filenames], pa.int64())
            self.cursor.register(name, pa.table({"filename": pa.array(filenames, pa.string()), "file_id": ids}))

    def last_id(self, *columns: sa.Column[int]) -> int:
        """The highest id in the columns. Include referring columns, so that an orphan never attaches to a new row."""
        highest = sa.select(*(sa.select(sa.func.max(column)).scalar_subquery() for column in columns))
        return max(value or 0 for value in self.connection.execute(highest).one())

    def insert(self, table: sa.Table, query: str) -> None:
        for rows in duck.batches(self.cursor, query, 500_000):
            self.database.insert(self.connection, table, pa.Table.from_batches([rows]))
            self.inserted[table] += rows.num_rows

    def delete(self, column: sa.Column[Any], values: Sequence[object], *conditions: sa.ColumnElement[bool]) -> None:
        for chunk in chunks(values, VALUES_PER_DELETE):
            result = self.connection.execute(column.table.delete().where(column.in_(chunk), *conditions))
            self.deleted[column.table] += result.rowcount


def fetch(
    connection: sa.Connection, query: "sa.Select[*tuple[Any, ...]]", conditions: Iterable[sa.ColumnElement[bool]]
) -> pa.Table:
    """One query for each condition, since the driver holds a whole result as Python objects."""
    fields = pa.schema({c.name: ARROW_TYPES[c.type.python_type.__name__] for c in query.selected_columns})
    parts = [fields.empty_table()]
    for condition in conditions:
        if rows := connection.execute(query.where(condition)).all():
            parts.append(pa.table([list(column) for column in zip(*rows, strict=True)], schema=fields))
    return pa.concat_tables(parts)


def published_by_us(file_id: sa.ColumnElement[Any]) -> sa.ColumnElement[bool]:
    return sa.exists().where(schema.published_files.c.file_id == file_id)
