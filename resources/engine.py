"""Engines run the SQL of derived tables over lake files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Protocol

from fr_assets.resources import duck
from fr_assets.resources.minutes import Span
from fr_assets.resources.table import Table


@dataclass(frozen=True)
class PartOfDay:
    # Each becomes a piece.
    spans: Sequence[Span]
    # For the inputs that are cut to those spans, the SQL that keeps their rows.
    conditions: Mapping[Table, str]


class Engine(Protocol):
    def write(
        self,
        table: Table,
        query: str,
        parameters: Mapping[str, object],
        inputs: Mapping[Table, Sequence[Path]],
        folder: Path,
        only: date | None = None,
        part_of_day: PartOfDay | None = None,
    ) -> None:
        """Writes `duck.partitioned_rows` of the query as Parquet files in `folder/_partition=DAY/`.

        If `only` one partition is wanted, the others may be left out. For a `part_of_day`, it writes
        `duck.rows_by_span` in subfolders `_part=MINUTE/`.
        """


class DuckDbEngine:
    def __init__(self, connection: duck.Connection) -> None:
        self._connection = connection

    def write(
        self,
        table: Table,
        query: str,
        parameters: Mapping[str, object],
        inputs: Mapping[Table, Sequence[Path]],
        folder: Path,
        only: date | None = None,
        part_of_day: PartOfDay | None = None,
    ) -> None:
        with self._connection.cursor() as cursor:
            for source, files in inputs.items():
                duck.attach(cursor, source, files, where=part_of_day.conditions.get(source) if part_of_day else None)
            if part_of_day:
                duck.write_spans(cursor, table, query, parameters, folder, part_of_day.spans)
            elif only:
                duck.write_partition(cursor, table, query, parameters, folder, only)
            else:
                duck.write(cursor, table, query, parameters, folder)
