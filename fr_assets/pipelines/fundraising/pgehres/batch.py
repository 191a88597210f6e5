"""The files of one transaction, and moving rows between the database and DuckDB, where changes are computed."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
import sqlalchemy as sa

from fr_assets.pipelines.fundraising.pgehres import schema
from fr_assets.resources import duck
from fr_assets.resources.batching import chunks
from fr_assets.resources.database import Database
from fr_assets.resources.lake import Lake
from fr_assets.resources.sql import sql_beside

sql = sql_beside(__file__)

VALUES_PER_DELETE = 5000
ARROW_TYPES = {"int": pa.int64(), "Decimal": pa.int64(), "str": pa.string(), "datetime": pa.timestamp("s")}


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
    # The id, by name, of every file that is up to date in the database once this batch commits.
    current: dict[str, int]
    inserted: Counter[sa.Table] = field(default_factory=Counter)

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

    def delete(self, column: sa.Column[Any], values: Sequence[object]) -> None:
        for chunk in chunks(values, VALUES_PER_DELETE):
            self.connection.execute(column.table.delete().where(column.in_(chunk)))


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
