"""Keeping an Iceberg table equal to a lake table, partitioned in the same way."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING

import duckdb
import pyarrow as pa

from fr_assets.graph.publisher import PeriodRows, Publisher
from fr_assets.home import Home
from fr_assets.ingest.pseudonyms import columns_with_pseudonyms
from fr_assets.resources import duck
from fr_assets.resources.health_record import Topic
from fr_assets.resources.sql import fingerprint, quote_name
from fr_assets.resources.table import Column, Grain, Table
from fr_assets.settings.properties import revealed, without_login

if TYPE_CHECKING:
    from fr_assets.connectors.iceberg.catalog import Iceberg

# For DuckDB's types that Iceberg lacks.
NEAREST_TYPES = {
    **dict.fromkeys(("tinyint", "smallint", "utinyint", "usmallint"), "INTEGER"),
    **dict.fromkeys(("ubigint", "hugeint", "uhugeint"), "DECIMAL(38,0)"),
    **dict.fromkeys(("timestamp_s", "timestamp_ms", "timestamp_ns"), "TIMESTAMP"),
    **dict.fromkeys(("enum", "uuid", "interval", "bit", "time with time zone", "varchar"), "VARCHAR"),
    "uinteger": "BIGINT",
}


class ToIceberg(Publisher):
    periods_at_once = 100
    keeps_rows = True

    def __init__(self, table: Table, personal_columns: Collection[str]) -> None:
        """`personal_columns` are those that may be published, as `table.column`."""
        super().__init__(table, "iceberg")
        self._partition_column = None if table.grain is Grain.WHOLE else table.partition_column
        columns = [
            replace(each, type=NEAREST_TYPES.get(duckdb.sqltype(each.type).id, each.type))
            for each in table.columns
            if not each.personal or f"{table.name}.{each.name}" in personal_columns
        ]
        self.query = f"FROM {quote_name(table.name)}"
        if self._partition_column and self._partition_column not in table.column_names:
            columns.append(Column(self._partition_column, "DATE", "The first day of the row's partition."))
            self.query = f"SELECT *, $first_day AS {quote_name(self._partition_column)} {self.query}"
        self.outputs = (replace(self.outputs[0], description=f"In Iceberg. {table.description}", columns=columns),)
        self.rules = fingerprint(self.outputs[0].layout)
        self._secret = {each.name for each in columns if each.personal or table.private} - {table.partition_column}

    def _iceberg(self, home: Home) -> "Iceberg":
        from fr_assets.connectors.iceberg.catalog import Iceberg

        return home.client(Iceberg)

    def place(self, home: Home) -> str:
        return f"{home.settings.iceberg.namespace}.{self.table.name} in Iceberg"

    def destination(self, home: Home) -> str:
        own = home.settings.iceberg
        properties = revealed(own.catalog)
        catalog = [without_login(properties.get(name, "")) for name in ("uri", "warehouse")]
        return f"{self.title} {fingerprint(catalog, own.catalog_name, own.namespace)}"

    def fingerprints(self, home: Home) -> dict[date, str]:
        from fr_assets.connectors.iceberg.commits import fingerprints

        iceberg = self._iceberg(home)
        with iceberg.explaining(f"Cannot read {self.place(home)}."):
            return fingerprints(table) if (table := iceberg.find(self.table.name)) else {}

    def replace(self, home: Home, periods: Sequence[PeriodRows]) -> None:
        from fr_assets.connectors.iceberg.commits import replace_periods

        iceberg, (output,) = self._iceberg(home), self.outputs
        if self._secret:
            home.health.note(Topic.PRIVATE_COPIES, {self.destination(home): self.place(home)})
        with home.duckdb.cursor() as cursor:
            empty = cursor.sql(duck.scan(output, [])).to_arrow_table().schema
        descriptions = {each.name: each.description for each in output.columns}
        schema = pa.schema(field.with_metadata({"doc": descriptions[field.name]}) for field in empty)
        with iceberg.explaining(f"Cannot write {self.place(home)}."):
            table = iceberg.find(self.table.name) or iceberg.create(self.table.name, schema)
            replace_periods(table, schema, self._partition_column, self._secret, periods)

    def tidy(self, home: Home) -> None:
        from fr_assets.connectors.iceberg.expiry import expire

        iceberg = self._iceberg(home)
        if not (table := iceberg.find(self.table.name)):
            return
        own, destination = home.settings.iceberg, self.destination(home)
        # Also after its column is dropped, a snapshot may list files that have personal data.
        is_private = bool(self._secret) or destination in home.health.notes(Topic.PRIVATE_COPIES)
        # Whether or not their own column is published, other columns may have quoted ids that are now forgotten.
        loses_ids = not columns_with_pseudonyms(home).isdisjoint(self.table.column_names)
        with iceberg.explaining(f"Cannot expire the snapshots of {self.place(home)}."):
            expire(table, own.snapshot_minutes * 60, 0 if is_private or loses_ids else own.snapshots)
        if is_private and not self._secret and self.has_only_current_rows(home):
            home.health.note(Topic.PRIVATE_COPIES, {destination: None})

    def read(self, home: Home, first_day: date) -> Iterator[pa.RecordBatch]:
        from fr_assets.connectors.iceberg.commits import rows_of

        iceberg = self._iceberg(home)
        # The rows of a data file that is gone then show as lacking.
        with iceberg.explaining(f"Cannot read {self.place(home)}."), suppress(FileNotFoundError):
            if table := iceberg.find(self.table.name):
                yield from table.scan(rows_of(self._partition_column, [first_day])).to_arrow_batch_reader()
