"""Gives a lake table to an asset that names it as an input."""

from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

import dagster as dg

from fr_assets.graph.inspection import inspect_lake
from fr_assets.home import Home
from fr_assets.resources import duck
from fr_assets.resources.table import Table

if TYPE_CHECKING:
    import pandas as pd


class LakeIOManager(dg.IOManager):
    """Loads the partitions that Dagster asks for as a pandas DataFrame. Only the lake's own steps write."""

    def __init__(self, home_folder: Path, tables: Mapping[str, Table]) -> None:
        self._home_folder, self._tables = home_folder, tables

    def handle_output(self, context: dg.OutputContext, obj: object) -> None:
        """The step has already committed its rows."""

    def load_input(self, context: dg.InputContext) -> "pd.DataFrame":
        key = context.asset_key.to_user_string()
        table = self._tables[key]
        if table.store != "lake" or not table.queryable:
            raise dg.Failure(
                f"{key} cannot be an input, since it is not a plain table of the lake: name it in `deps`, and query "
                "the resource fr_lake, fr_mysql or fr_cassandra."
            )
        with Home(self._home_folder) as home, home.lake.pinning():
            inspect_lake(home, [table])
            with home.lake.reading():
                if _wants_some_partitions(context):
                    files = home.lake.files_in(table, set(map(date.fromisoformat, context.asset_partition_keys)))
                else:
                    files = home.lake.files(table)
            return home.duckdb.execute(duck.scan(table, files)).df()


def _wants_some_partitions(context: dg.InputContext) -> bool:
    """An asset without partitions asks for all that are defined, and the run may have added days beyond those."""
    if not context.has_asset_partitions:
        return False
    is_partitioned = context.step_context.entity_partitions_def is not None
    return is_partitioned or len(context.asset_partition_keys) < context.asset_partitions_def.get_num_partitions()
