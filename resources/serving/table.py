"""The declaration of a serving table, and the Arrow form of its rows."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pyarrow as pa

ARROW_TYPES = {"bigint": "int64", "int": "int32", "text": "string", "timestamp": "date32"}
CHUNK_ROWS = 20_000

# Values in the order of the table's columns.
Row = Sequence[Any]


@dataclass(frozen=True)
class ServingTable:
    """A column is a bigint, int, text or timestamp. The first clustering column is the table's timestamp."""

    name: str
    columns: Mapping[str, str]
    partition_key: tuple[str, ...]
    clustering_key: tuple[str, ...]

    def __post_init__(self) -> None:
        if unknown := set(self.columns.values()) - set(ARROW_TYPES):
            raise ValueError(f"{self.name} has columns of unknown type: {sorted(unknown)}")
        if not self.partition_key or not set(self.primary_key) <= set(self.columns):
            raise ValueError(f"{self.name} needs a partition key, and keys made of its columns")
        if not self.clustering_key or self.columns[self.time_column] != "timestamp":
            raise ValueError(f"The clustering key of {self.name} must start with a timestamp")

    @property
    def primary_key(self) -> tuple[str, ...]:
        return self.partition_key + self.clustering_key

    @property
    def time_column(self) -> str:
        return self.clustering_key[0]


def arrow_schema(table: ServingTable, columns: Iterable[str]) -> pa.Schema:
    import pyarrow as pa

    return pa.schema([(name, ARROW_TYPES[table.columns[name]]) for name in columns])


def with_dates(table: ServingTable, rows: Iterable[Row], to_date: Callable[[Any], date]) -> list[Row]:
    """Convert the store's timestamp values in these rows to dates."""
    is_time = [kind == "timestamp" for kind in table.columns.values()]
    return [
        [to_date(value) if convert and value else value for value, convert in zip(row, is_time, strict=True)]
        for row in rows
    ]


def to_batch(table: ServingTable, rows: Sequence[Row]) -> pa.RecordBatch:
    import pyarrow as pa

    columns = [pa.array(values) for values in zip(*rows, strict=True)]
    return pa.record_batch(columns, names=list(table.columns)).cast(arrow_schema(table, table.columns))


def typed_chunks(
    table: ServingTable, columns: Sequence[str], batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    """Select and cast these columns, in chunks small enough to convert to Python objects."""
    schema = arrow_schema(table, columns)
    for batch in batches:
        for start in range(0, batch.num_rows, CHUNK_ROWS):
            chunk = batch.slice(start, CHUNK_ROWS).select(list(columns)).cast(schema)
            for name in table.primary_key:
                if chunk[name].null_count:
                    raise ValueError(f"{table.name}.{name} is part of the key, and cannot be null")
            yield chunk


def quoted(names: Iterable[str], each: str = "{}", separator: str = ", ") -> str:
    """A list of quoted identifiers, valid in both SQL and CQL."""
    return separator.join(each.format('"' + name.replace('"', '""') + '"') for name in names)


def all_equal(names: Iterable[str]) -> str:
    return quoted(names, "{} = ?", " AND ")


def period_filter(table: ServingTable, equal: Iterable[str]) -> str:
    """A condition whose parameters are the values of `equal`, the first day and the last day."""
    within = quoted([table.time_column], "{0} >= ? AND {0} <= ?")
    return " AND ".join(filter(None, [all_equal(equal), within]))
