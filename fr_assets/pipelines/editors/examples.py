"""Values for each route's parameters that give an answer, for the links on `/docs`."""

from datetime import timedelta

from fr_assets.resources.serving import ServingStore, ServingTable
from fr_assets.resources.table import Grain


def example_from(store: ServingStore, table: ServingTable) -> dict[str, str] | None:
    """The editor of the table's first row, and a range that holds that row under either rule for `end`."""
    if (row := store.first_row(table)) is None:
        return None
    day = row[table.time_column]
    start, end = Grain.MONTH.partition_of(day), Grain.MONTH.last_day(day) + timedelta(days=1)
    return {"id": str(row["user_central_id"]), "start": f"{start:%Y%m%d}", "end": f"{end:%Y%m%d}"}
