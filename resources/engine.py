"""Engines run the SQL of derived tables over lake files."""

from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Protocol

from fr_assets.resources import duck
from fr_assets.resources.table import Table


class Engine(Protocol):
    def write(
        self,
        table: Table,
        query: str,
        parameters: Mapping[str, object],
        inputs: Mapping[Table, Sequence[Path]],
        folder: Path,
        only: date | None = None,
    ) -> None:
        """Writes `duck.partitioned_rows` of the query as Parquet files in `folder/_partition=DAY/`.

        If `only` one partition is wanted, the others may be left out.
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
    ) -> None:
        with self._connection.cursor() as cursor:
            for source, files in inputs.items():
                duck.attach(cursor, source, files)
            if only:
                duck.write_partition(cursor, table, query, parameters, folder, only)
            else:
                duck.write(cursor, table, query, parameters, folder)
