"""DuckDB, in memory: reading lake files as tables, and writing a query's rows as pieces for the lake."""

import glob
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from itertools import groupby
from pathlib import Path
from typing import Any

import duckdb

from fr_assets.resources.minutes import DIGEST_RANGE, MINUTES_IN_DAY, Span, pack
from fr_assets.resources.piece_files import StagedPiece
from fr_assets.resources.sql import parameters_used, quote_name, quote_text
from fr_assets.resources.table import Grain, Table

Connection = duckdb.DuckDBPyConnection

# Bloom filters cost a fifth of the writing, and nothing here looks up single values.
PARQUET = "FORMAT parquet, WRITE_BLOOM_FILTER false"
# Up to this many pieces, reading a stored table once for each is faster than having DuckDB sort it into them.
FEW_PIECES = 8
# One thread writes a row group, and the usual size would hold all of a busy log file.
SMALL_ROW_GROUP = 40_960
# The outer hash mixes the columns' hashes, so that values swapped between rows change the sum.
ROW_HASH = "hash(hash(*COLUMNS(*)))"
# In place of a span's first minute, for rows that are in none.
OUTSIDE_SPANS = -1


def connect(memory_limit: str, spill_folder: Path) -> Connection:
    return _open(
        ":memory:", memory_limit, spill_folder, preserve_insertion_order=False, python_enable_replacements=False
    )


def connect_read_only(file: Path, memory_limit: str, spill_folder: Path) -> Connection:
    """For a user's program, which keeps DuckDB's usual order of rows and can query its own data frames by name."""
    return _open(file, memory_limit, spill_folder, access_mode="read_only")


def _open(database: Path | str, memory_limit: str, spill_folder: Path, **config: Any) -> Connection:
    config |= {"memory_limit": memory_limit, "temp_directory": str(spill_folder), "autoinstall_known_extensions": False}
    connection = duckdb.connect(database, config=config)
    connection.execute("SET GLOBAL TimeZone = 'UTC'; SET enable_progress_bar = false")
    return connection


def confine(connection: Connection, folders: Sequence[Path]) -> None:
    """For a user's query: from now on no other file, no network, no extension and no change of these settings."""
    connection.execute("SET allowed_directories = ?", [[str(folder) for folder in folders]])
    connection.execute("SET enable_external_access = false; SET lock_configuration = true")


def execute(connection: Connection, query: str, parameters: Mapping[str, object] | None = None) -> Connection:
    try:
        return connection.execute(query, parameters_used(query, parameters or {}))
    except RuntimeError:
        # After Ctrl-C the other threads go on with the query, and closing the connection would wait for them.
        connection.interrupt()
        raise


def raise_if_interrupted(error: Exception) -> None:
    """DuckDB turns Ctrl-C during a query into an ordinary error, after which a run would go on."""
    if isinstance(error, RuntimeError) and str(error) == "Query interrupted":
        raise KeyboardInterrupt from None


def batches(connection: Connection, query: str, size: int) -> Iterator[Any]:
    """A query's rows as Arrow record batches."""
    yield from connection.sql(query).to_arrow_reader(size)


def collect_batches(connection: Connection, name: str, table: Table, record_batches: Iterable[Any]) -> None:
    """Copies Arrow record batches into a temporary table that has the columns of `table`."""
    connection.execute(f"CREATE OR REPLACE TEMP TABLE {name} AS {scan(table, [])}")
    for batch in record_batches:
        connection.register("batch", batch)
        connection.execute(f"INSERT INTO {name} SELECT {_columns(table)} FROM batch")


def count_differences(
    connection: Connection, table: Table, query: str, record_batches: Iterable[Any]
) -> tuple[int, int]:
    """How many of the query's rows the batches lack, and how many others they have. Only hashes are kept."""
    typed = ", ".join(f"CAST({quote_name(each.name)} AS {each.type})" for each in table.columns)
    hashes = f"CREATE OR REPLACE TEMP TABLE hashes AS SELECT hash(hash({typed})) AS hash, 1 AS sign FROM ({query})"
    connection.execute(hashes)
    for batch in record_batches:
        connection.register("batch", batch)
        connection.execute(f"INSERT INTO hashes SELECT hash(hash({typed})), -1 FROM batch")
    ((lacking, surplus),) = connection.execute(
        "SELECT sum(net) FILTER (net > 0), -sum(net) FILTER (net < 0) "
        "FROM (SELECT sum(sign) AS net FROM hashes GROUP BY hash)"
    ).fetchall()
    return lacking or 0, surplus or 0


def scan(table: Table, files: Sequence[Path]) -> str:
    """A query for the rows of some of a table's files, which may be none."""
    if not files:
        nulls = ", ".join(f"NULL::{column.type} AS {quote_name(column.name)}" for column in table.columns)
        return f"SELECT {nulls} WHERE false"
    return f"SELECT {_columns(table)} FROM read_parquet({_listed(files)}, {_hive_options(table)})"


def scan_piece(table: Table, file: Path, first_row: int, rows: int) -> str:
    """As `scan`, for some of the rows of one file."""
    return f"{scan(table, [file])} WHERE file_row_number BETWEEN {first_row} AND {first_row + rows - 1}"


def read_files(files: Sequence[Path], by_name: bool = False) -> str:
    """The columns that the files store, without the one in their folder's name. `by_name`, they may differ."""
    return f"read_parquet({_listed(files)}, hive_partitioning = false, union_by_name = {by_name})"


def rows_by_file(connection: Connection, files: Sequence[Path]) -> dict[Path, int]:
    counts = connection.execute(f"SELECT file_name, num_rows FROM parquet_file_metadata({_listed(files)})")
    return {Path(name): rows for name, rows in counts.fetchall()}


def scan_folder(table: Table, lake: Path) -> str:
    """A query for the rows of whichever files the table's folder holds when it runs, which may be none."""
    files = f"read_parquet({quote_text(folder_pattern(table, lake))}, {_hive_options(table)}, allow_empty = true)"
    # Without a file, DuckDB would know no columns.
    return f"SELECT {_columns(table)} FROM ({scan(table, [])} UNION ALL BY NAME FROM {files})"


def folder_pattern(table: Table, lake: Path) -> str:
    return glob.escape(str(lake / table.folder)) + ("/*.parquet" if table.grain is Grain.WHOLE else "/*/*.parquet")


def _columns(table: Table) -> str:
    return ", ".join(map(quote_name, table.column_names))


def _hive_options(table: Table) -> str:
    if table.grain is Grain.WHOLE:
        return "hive_partitioning = false"
    return f"hive_partitioning = true, hive_types = {{{quote_text(table.partition_column)}: DATE}}"


def attach(
    connection: Connection, table: Table, files: Sequence[Path], name: str | None = None, where: str | None = None
) -> None:
    """Makes files readable under the table's name."""
    rows = f"FROM ({scan(table, files)}) WHERE {where}" if where else scan(table, files)
    connection.execute(f"CREATE OR REPLACE TEMP VIEW {quote_name(name or table.name)} AS {rows}")


def partitioned_rows(table: Table, query: str, more_columns: str = "") -> str:
    """A query's rows as the table stores them: its columns and types, and `_partition` for the folder's key."""
    stored = [c for c in table.columns if table.grain is Grain.WHOLE or c.name != table.partition_column]
    columns = ", ".join(f"CAST(result.{quote_name(c.name)} AS {c.type}) AS {quote_name(c.name)}" for c in stored)
    partition = quote_text(date.min)
    if table.grain is not Grain.WHOLE:
        day = quote_name(table.day_column or table.partition_column)
        partition = (
            f"CAST(date_trunc('month', {day}) AS DATE)" if table.grain is Grain.MONTH else f"CAST({day} AS DATE)"
        )
    return f"SELECT {columns}, {partition} AS _partition{more_columns} FROM (\n{query}\n) AS result"


def rows_by_span(table: Table, query: str, spans: Sequence[Span]) -> str:
    """As `partitioned_rows`, with `_part` for the first minute of each row's span."""
    cases = " ".join(f"WHEN {span.condition(table)} THEN {span.start}" for span in spans)
    return f"SELECT *, CASE {cases} ELSE {OUTSIDE_SPANS} END AS _part FROM ({partitioned_rows(table, query)}) AS typed"


def write_spans(
    connection: Connection,
    table: Table,
    query: str,
    parameters: Mapping[str, object],
    folder: Path,
    spans: Sequence[Span],
) -> None:
    """As `write`, split by partition and by span."""
    options = f"{PARQUET}, PARTITION_BY (_partition, _part)"
    execute(connection, f"COPY ({rows_by_span(table, query, spans)}) TO {quote_text(folder)} ({options})", parameters)


def write(
    connection: Connection,
    table: Table,
    query: str,
    parameters: Mapping[str, object],
    folder: Path,
    owned: bool = False,
) -> None:
    """Writes a query's rows under `folder`, split by partition and, if `owned`, by the query's `file` number."""
    rows = partitioned_rows(table, query, ", file AS _owner" if owned else "")
    keys = "_partition, _owner" if owned else "_partition"
    execute(connection, f"COPY ({rows}) TO {quote_text(folder)} ({PARQUET}, PARTITION_BY ({keys}))", parameters)


def write_partition(
    connection: Connection, table: Table, query: str, parameters: Mapping[str, object], folder: Path, partition: date
) -> None:
    """As `write`, but only the rows of one partition, which spares sorting them."""
    _write_piece(connection, partitioned_rows(table, query), parameters, folder, {"_partition": partition}, PARQUET)


def write_by_piece(
    connection: Connection, table: Table, query: str, parameters: Mapping[str, object], folder: Path
) -> None:
    """As `write` of owned pieces, for a query that is cheap to repeat."""
    rows = partitioned_rows(table, query, ", file AS _owner")
    # As text, since Python has no date for some of DuckDB's, and the rows of such a piece would be left out.
    keys_found = f"SELECT CAST(_partition AS VARCHAR), _owner FROM (SELECT DISTINCT _partition, _owner FROM ({rows}))"
    pieces = execute(connection, keys_found, parameters).fetchall()
    if len(pieces) > FEW_PIECES:
        write(connection, table, query, parameters, folder, owned=True)
        return
    for partition, owner in pieces:
        keys = {"_partition": partition, "_owner": owner}
        _write_piece(connection, rows, parameters, folder, keys, f"{PARQUET}, ROW_GROUP_SIZE {SMALL_ROW_GROUP}")


def _write_piece(
    connection: Connection,
    rows: str,
    parameters: Mapping[str, object],
    folder: Path,
    keys: Mapping[str, object],
    options: str,
) -> None:
    place = folder.joinpath(*(f"{name}={value}" for name, value in keys.items()))
    place.mkdir(parents=True)
    matches = " AND ".join(f"{name} = {quote_text(value)}" for name, value in keys.items())
    piece = f"SELECT * EXCLUDE ({', '.join(keys)}) FROM ({rows}) WHERE {matches}"
    execute(connection, f"COPY ({piece}) TO {quote_text(place / 'data.parquet')} ({options})", parameters)


def collect(connection: Connection, table: Table, folder: Path, owners: Sequence[str] = ()) -> list[StagedPiece]:
    """The pieces that an engine wrote under `folder`, one file each, counted and hashed."""
    parts: dict[Path, list[Path]] = defaultdict(list)
    for file in sorted(folder.rglob("*.parquet")):
        parts[file.parent].append(file)
    files = [_merge(connection, each) for each in parts.values()]
    if not files:
        return []
    day = quote_name(table.day_column) if table.day_column else "NULL"
    sums = connection.execute(
        f"SELECT _file, CAST(_day AS VARCHAR), _minute, count(*), sum(_hash) FROM ("
        f"SELECT _file, {day} AS _day, {_minute_since_1970(table)} AS _minute, "
        "hash(hash(*COLUMNS(* EXCLUDE (_file)))) AS _hash "
        f"FROM read_parquet({_listed(files)}, filename = '_file', hive_partitioning = false)"
        ") GROUP BY _file, _day, _minute ORDER BY 1, 2"
    ).fetchall()
    return [
        _staged(table, Path(name), folder, owners, [row[1:] for row in rows])
        for name, rows in groupby(sums, key=lambda row: row[0])
    ]


def _minute_since_1970(table: Table) -> str:
    if not table.time_column:
        return "0"
    moment = quote_name(table.time_column)
    # An infinite time has no number, and NULL counts as the earliest.
    return f"coalesce(epoch_us({moment}) // 60_000_000, if({moment} = 'infinity', 1e12, -1e12)::BIGINT)"


def _staged(table: Table, file: Path, folder: Path, owners: Sequence[str], sums: list[tuple[Any, ...]]) -> StagedPiece:
    """`sums` are the day, minute, count and digest of each group of the file's rows."""
    keys = dict(part.split("=") for part in file.parent.relative_to(folder).parts)
    partition, digests = date.fromisoformat(keys["_partition"]), Counter[str]()
    for day, _, _, digest in sums:
        digests[day or keys["_partition"]] += digest
    midnight = (partition - date(1970, 1, 1)).days * MINUTES_IN_DAY
    minutes = ((min(max(minute - midnight, 0), MINUTES_IN_DAY - 1), rows, digest) for _, minute, rows, digest in sums)
    return StagedPiece(
        table,
        partition,
        owners[int(keys["_owner"])] if owners else "",
        file,
        sum(rows for _, _, rows, _ in sums),
        {day: digest % DIGEST_RANGE for day, digest in digests.items()},
        pack(minutes) if table.time_column else None,
        int(keys.get("_part", 0)),
    )


def hold_same_rows(connection: Connection, table: Table, files: Sequence[Path], others: Sequence[Path]) -> bool:
    """Leaves out floating-point columns, whose sums depend on the order of rows."""
    exact = [c.name for c in table.columns if str(duckdb.sqltype(c.type)) not in ("FLOAT", "DOUBLE")]
    columns = ", ".join(quote_name(name) for name in exact if name != table.partition_column)
    one, other = (
        connection.execute(f"SELECT sum(hash(hash({columns}))) FROM {read_files(each)}").fetchall() if each else []
        for each in (files, others)
    )
    return one == other


def named_row_hash(columns: Sequence[str]) -> str:
    """The hash of a row of a table whose columns vary. It covers their names, so that renaming one is a change."""
    return f"hash(hash({', '.join(map(quote_name, columns))}), {quote_text(list(columns))})"


def _merge(connection: Connection, files: list[Path]) -> Path:
    """One file for a piece lets a single rename replace it under a reader that takes no lock."""
    if len(files) == 1:
        return files[0]
    merged = files[0].with_name("merged.parquet")
    connection.execute(f"COPY (FROM {read_files(files)}) TO {quote_text(merged)}")
    return merged


def _listed(files: Sequence[Path]) -> str:
    return "[" + ", ".join(quote_text(glob.escape(str(file))) for file in files) + "]"
