"""What an Iceberg table holds, and replacing periods of it in one commit."""

import sys
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import date
from itertools import chain, pairwise

import pyarrow as pa
from pyiceberg.expressions import AlwaysTrue, BooleanExpression, In, Reference
from pyiceberg.expressions.literals import literal
from pyiceberg.io.pyarrow import schema_to_pyarrow
from pyiceberg.table import Table, Transaction
from pyiceberg.table.snapshots import Operation
from pyiceberg.utils.datetime import days_to_date

from fr_assets.graph.publisher import UNKNOWN, PeriodRows
from fr_assets.resources.batching import in_batches

# Table properties, since a snapshot's own expire with it: each period's fingerprint, and the ids that they hold for.
PERIOD, SNAPSHOT, SCHEMA = "fr-assets.period.", "fr-assets.snapshot", "fr-assets.schema"
# A commit has a snapshot for each of its steps. This marks all but the last, which no query ever saw.
UNFINISHED = {"fr-assets.unfinished": "true"}
DATA_FOLDER = "write.data.path"
# PyIceberg holds this much in memory for a file, before compression.
BYTES_PER_FILE = 128 << 20


def fingerprints(table: Table) -> dict[date, str]:
    properties = table.properties.items()
    recorded = {
        date.fromisoformat(key.removeprefix(PERIOD)): value for key, value in properties if key.startswith(PERIOD)
    }
    if _is_as_we_left_it(table):
        return recorded
    files = [task.file for task in table.scan().plan_files()]
    present = {days_to_date(each.partition[0]) if table.spec().fields else date.min for each in files}
    return dict.fromkeys(recorded.keys() | present, UNKNOWN)


def _is_as_we_left_it(table: Table) -> bool:
    """False after another program's write, rollback or change of columns. Compaction changes no row."""
    if str(table.metadata.current_schema_id) != table.properties.get(SCHEMA):
        return False
    snapshot, ours = table.current_snapshot(), table.properties.get(SNAPSHOT, "None")
    while snapshot and snapshot.summary and snapshot.summary.operation == Operation.REPLACE:
        if str(snapshot.parent_snapshot_id) == ours:
            return True
        snapshot = table.snapshot_by_id(snapshot.parent_snapshot_id or 0)
    return str(snapshot and snapshot.snapshot_id) == ours


def rows_of(partition_column: str | None, days: Iterable[date]) -> BooleanExpression:
    if not partition_column:
        return AlwaysTrue()
    return In(term=Reference(partition_column), literals={literal(day.isoformat()) for day in days})


def replace_periods(
    table: Table,
    schema: pa.Schema,
    partition_column: str | None,
    secret: Collection[str],
    periods: Sequence[PeriodRows],
) -> None:
    """The manifests get no least and greatest value of the `secret` columns."""
    written = {f"{PERIOD}{each.first_day}": each.fingerprint for each in periods}
    marks = {f"{PERIOD}{day}": value for day, value in fingerprints(table).items()} | written
    with table.transaction() as transaction, warnings.catch_warnings(action="ignore"):
        _evolve(transaction, schema, partition_column)
        transaction.set_properties(
            # A folder of its own, so that removing unused files never reaches another table at the same location.
            {DATA_FOLDER: table.properties.get(DATA_FOLDER, f"{table.location()}/data/{table.metadata.table_uuid}")}
            | {f"write.metadata.metrics.column.{name}": "counts" for name in secret}
        )
        summary = UNFINISHED if any(each.rows for each in periods) else written
        transaction.delete(rows_of(partition_column, (each.first_day for each in periods)), summary)
        for rows, following in pairwise(chain(_in_files(periods, schema), [None])):
            transaction.append(rows, written if following is None else UNFINISHED)
        _record(transaction, marks)


def _evolve(transaction: Transaction, wanted: pa.Schema, partition_column: str | None) -> None:
    """A column that has changed its type is dropped and added again, since every period is then written anew."""
    present = schema_to_pyarrow(transaction.table_metadata.schema(), include_field_ids=False)
    if outdated := [each.name for each in present if each.name not in wanted.names or not _fits(each, wanted)]:
        with transaction.update_schema() as update:
            for name in outdated:
                update.delete_column(name)
    with transaction.update_schema() as update:
        update.union_by_name(wanted)
    if partition_column and transaction.table_metadata.spec().is_unpartitioned():
        with transaction.update_spec() as spec:
            spec.add_identity(partition_column)


def _fits(field: pa.Field, wanted: pa.Schema) -> bool:
    """PyIceberg gives text and lists as Arrow's large ones, and names their parts otherwise."""

    def plain(kind: pa.DataType) -> tuple[object, ...]:
        parts = [plain(kind.field(number).type) for number in range(kind.num_fields)]
        names = [each.name for each in kind] if pa.types.is_struct(kind) else []
        return (str(kind).removeprefix("large_").partition("<")[0], names, parts)

    return plain(field.type) == plain(wanted.field(field.name).type)


def _in_files(periods: Sequence[PeriodRows], schema: pa.Schema) -> Iterator[pa.Table]:
    batches = (batch for period in periods if period.rows for batch in period.batches())
    for some in in_batches(batches, lambda batch: int(batch.nbytes), BYTES_PER_FILE, sys.maxsize):
        yield pa.Table.from_batches(some).cast(schema)


def _record(transaction: Transaction, marks: Mapping[str, str]) -> None:
    metadata = transaction.table_metadata
    transaction.set_properties({key: value for key, value in marks.items() if value})
    transaction.set_properties({SNAPSHOT: str(metadata.current_snapshot_id), SCHEMA: str(metadata.current_schema_id)})
    if emptied := [key for key, value in marks.items() if not value and key in metadata.properties]:
        transaction.remove_properties(*emptied)
