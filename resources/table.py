"""The declaration of a table, from which its storage, its asset and its documentation all come."""

import calendar
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from enum import Enum

# Marks a field of a public declaration that only the built-in pipelines may set.
INTERNAL = {"internal": True}


class Grain(Enum):
    """How a table is cut into partitions. A partition is named by its first UTC day."""

    DAY = "day"
    MONTH = "month"
    WHOLE = "whole"

    def partition_of(self, day: date) -> date:
        if self is Grain.WHOLE:
            return date.min
        return day.replace(day=1) if self is Grain.MONTH else day

    def last_day(self, day: date) -> date:
        """The last day of the partition that holds `day`."""
        if self is Grain.WHOLE:
            return date.max
        return day.replace(day=calendar.monthrange(day.year, day.month)[1]) if self is Grain.MONTH else day


@dataclass(frozen=True)
class Days:
    """A range of UTC days, both ends included."""

    first: date = date.min
    last: date = date.max

    def __contains__(self, day: date) -> bool:
        return self.first <= day <= self.last

    def widened_to(self, grain: Grain) -> "Days":
        return Days(grain.partition_of(self.first), grain.last_day(self.last))


@dataclass(frozen=True)
class Column:
    """`type` is one of DuckDB's, such as `VARCHAR`, `BIGINT` or `DECIMAL(18, 2)`.

    - `personal`: it identifies a person. Iceberg gets it only if the settings ask for it by name.
    """

    name: str
    type: str
    description: str
    personal: bool = field(default=False, repr=False)


@dataclass(frozen=True)
class Table:
    """A table of the lake. Its Parquet files, its asset and its documentation all come from this.

    - `grain`: how it is cut into partitions, by the date in its `partition_column`.
    - `day_column`: where one partition holds many days, the column with each row's day.
    - `private`: it holds personal data. Only the owner of the lake can read it, and retention purges it.
    - `time_column`: in a daily table, the `TIMESTAMP` column with each row's time. The lake then knows in which
      minutes the table changes, so that a `Derived` table with a `period` need not read the whole day.
    """

    name: str
    description: str = field(compare=False)
    columns: Sequence[Column] = field(compare=False)
    grain: Grain = field(default=Grain.DAY, compare=False)
    # Two declarations mean the same table when store and name are equal.
    store: str = field(default="lake", metadata=INTERNAL)
    # The Hive key of a partition's folder. It need not be one of the columns.
    partition_column: str = field(default="day", compare=False)
    day_column: str | None = field(default=None, compare=False)
    # Set where tables are parts of one, as in "pageviews_per_editor/daily".
    location: str | None = field(default=None, compare=False, metadata=INTERNAL)
    private: bool = field(default=False, compare=False)
    # False if its columns differ between partitions, so that it has no view of its own.
    queryable: bool = field(default=True, compare=False, metadata=INTERNAL)
    time_column: str | None = field(default=None, compare=False)

    @property
    def key(self) -> str:
        """The name of the table's asset."""
        return self.name if self.store == "lake" else f"{self.store}/{self.name}"

    @property
    def folder(self) -> str:
        return self.location or self.name

    @property
    def top_folder(self) -> str:
        """For a part of a table, the name of the whole."""
        return self.folder.partition("/")[0]

    @property
    def resolution(self) -> Grain:
        """The smallest period in which a change to the table can be located."""
        return Grain.DAY if self.day_column else self.grain

    @property
    def column_names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def layout(self) -> list[tuple[str, str]]:
        return [(column.name, column.type) for column in self.columns]
