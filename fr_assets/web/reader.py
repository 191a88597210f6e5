"""Reading some days of public lake tables, as of one moment."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any

import duckdb

from fr_assets.home import Home
from fr_assets.resources import duck
from fr_assets.resources.errors import StoreError
from fr_assets.resources.serving import ServingStore
from fr_assets.resources.sql import quote_name
from fr_assets.resources.table import Days, Table

Row = dict[str, Any]


@dataclass(frozen=True)
class Span:
    """A range of UTC time, both ends included."""

    first: datetime = datetime.min
    last: datetime = datetime.max

    @classmethod
    def between(cls, first: date | None, last: date | None, step: timedelta) -> "Span":
        """Each end is a whole day, the whole `step` that starts at a time, or open."""
        return cls(
            first if isinstance(first, datetime) else datetime.combine(first or date.min, time.min),
            last + (step - timedelta.resolution)
            if isinstance(last, datetime)
            else datetime.combine(last or date.max, time.max),
        )

    @property
    def days(self) -> Days:
        return Days(self.first.date(), self.last.date())


class Reader:
    """A query sees the given tables under their names, cut to the period and narrowed to the values chosen.

    A `Span` cuts a table by its `time_column`, or else a `TIMESTAMP` named `hour` or `minute`; other tables by day.
    """

    def __init__(self, home: Home, cursor: duck.Connection, tables: Sequence[Table], days: Days | Span) -> None:
        if private := [table.name for table in tables if table.private]:
            raise ValueError(f"Reports must not read {private}.")
        self.home, self.days, self.span = home, Days(), Span()
        self._cursor, self._tables = cursor, tables
        self._narrowed: list[str] = []
        self._attached: set[Table] = set()
        self._lock: ExitStack | None = None
        self.cut(days)
        self._hold()

    def _hold(self) -> None:
        if not self._lock:
            self._lock = ExitStack()
            self._lock.enter_context(self.home.lake.reading())

    def close(self) -> None:
        """Lets commits go ahead. A later query sees the lake as of a later moment."""
        if self._lock:
            self._lock.close()
        self._lock = None
        self._attached.clear()

    def serving(self) -> ServingStore:
        """Releases the lake first, since the store may be slow to answer and commits would wait."""
        self.close()
        return self.home.serving

    def cut(self, days: Days | Span) -> None:
        """A span replaces the period. Days replace its days, and leave the times of day at its ends."""
        if isinstance(days, Span):
            self.span, days = days, days.days
        self.days = days
        self._attached.clear()

    @contextmanager
    def during(self, span: Span) -> Iterator[None]:
        """Lets some queries see another period."""
        before, days = self.span, self.days
        self.cut(span)
        try:
            yield
        finally:
            self.cut(before)
            self.cut(days)

    def narrow(self, column: str, value: str) -> None:
        """From now on, each table with this column has only the rows with this value, in any letter case."""
        self._cursor.execute(f"SET VARIABLE {quote_name(column)} = lower(?)", [value])
        self._narrowed.append(column)
        self._attached.clear()

    def rows(self, query: str, parameters: Mapping[str, object] | None = None) -> list[Row]:
        self._hold()
        words = set(re.findall(r"\w+", query))
        for table in self._tables:
            if table.name in words and table not in self._attached:
                self._attach(table)
        result = duck.execute(self._cursor, query, parameters)
        names = [column[0] for column in result.description]
        return [dict(zip(names, row, strict=True)) for row in result.fetchall()]

    def scan(self, table: Table, span: Span) -> str:
        """SQL for a table's rows in another period, for a query that needs several."""
        assert table in self._tables
        self._hold()
        return self._query(table, span.days, span)

    def _attach(self, table: Table) -> None:
        query = self._query(table, self.days, self.span)
        self._cursor.execute(f"CREATE OR REPLACE TEMP VIEW {quote_name(table.name)} AS {query}")
        self._attached.add(table)

    def _query(self, table: Table, days: Days, span: Span) -> str:
        columns = [column for column in self._narrowed if column in table.column_names]
        conditions = [f"lower({quote_name(column)}) = getvariable('{column}')" for column in columns]
        if table.day_column:
            conditions.append(f"{quote_name(table.day_column)} BETWEEN '{days.first}' AND '{days.last}'")
        if (clock := _time_column(table)) and (span.first.time(), span.last.time()) != (time.min, time.max):
            conditions.append(f"{quote_name(clock)} BETWEEN '{span.first}' AND '{span.last}'")
        rows = duck.scan(table, self.home.lake.files(table, days))
        return f"FROM ({rows}) WHERE {' AND '.join(conditions) or 'true'}"


def _time_column(table: Table) -> str | None:
    return table.time_column or next((name for name in ("minute", "hour") if (name, "TIMESTAMP") in table.layout), None)


@contextmanager
def reading(home: Home, tables: Sequence[Table], days: Days | Span) -> Iterator[Reader]:
    try:
        with home.duckdb.cursor() as cursor, closing(Reader(home, cursor, tables, days)) as reader:
            yield reader
    except (duckdb.IOException, duckdb.InvalidInputException) as error:
        raise StoreError(f"Cannot read the lake ({str(error).splitlines()[0]}): backfill those days.") from None
    except duckdb.BinderException as error:
        remedy = "use `fr-assets run` if a table's columns have changed, or else correct the page's SQL"
        raise StoreError(f"A query does not fit the lake ({str(error).splitlines()[0]}): {remedy}.") from error
