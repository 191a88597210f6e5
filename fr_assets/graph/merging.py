"""Merging a partition's small Parquet files, since every query and every look at the lake pays for each file."""

import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, date, datetime, timedelta

import duckdb

from fr_assets.graph.step import Run
from fr_assets.home import Home
from fr_assets.resources.batching import in_batches
from fr_assets.resources.change import Change
from fr_assets.resources.health_record import Topic
from fr_assets.resources.ledger_schema import Piece
from fr_assets.resources.piece_files import MISSING, is_derived, is_merged, new_merged_path, size_and_time
from fr_assets.resources.repacking import RowsDifferError, repack
from fr_assets.resources.sql import fingerprint
from fr_assets.resources.table import Grain, Table

SMALL_BYTES = 1 << 20
# These bound what replacing one piece of a merged file costs.
MERGED_BYTES = 16 << 20
MERGED_FILES = 500
# How many small files it takes. Fewer will do once no more are on their way, if there is little to copy.
FEWEST = 64
FEWEST_WHEN_CLOSED = 5
LITTLE_BYTES = 2 << 20
# A partition is closed this long after its end. Derived files are left for as long after they were last made.
QUIET = timedelta(days=1)


def merge_small_files(run: Run, tables: Sequence[Table]) -> None:
    """Changes no row, so a failure is only a notice, and the next run tries again."""
    home, signatures = run.home, run.home.ledger.signatures()
    unmergeable = home.health.notes(Topic.UNMERGEABLE)
    for table in (table for table in tables if table.queryable):
        for folder, sizes in _crowded_folders(table, signatures[table.name]):
            if unmergeable.get(folder) == fingerprint(sizes):
                continue
            run.progress(f"Merging the small files of {folder}")
            try:
                for paths in in_batches(sizes, sizes.__getitem__, MERGED_BYTES, MERGED_FILES):
                    pieces = [piece for piece in home.ledger.pieces_at(paths) if not piece.damage]
                    if len({piece.path for piece in pieces}) > 1:
                        _merge(home, pieces, new_merged_path(table, pieces[0].partition))
            except (RowsDifferError, duckdb.ProgrammingError, duckdb.DataError):
                home.health.note(Topic.UNMERGEABLE, {folder: fingerprint(sizes)})
                run.report.notices.append(f"The small files of {folder} stay apart, since their columns differ.")


def _merge(home: Home, pieces: Sequence[Piece], path: str) -> None:
    with home.lake.staging() as staging, home.duckdb.cursor() as cursor:
        home.lake.commit(Change(repacked=[repack(cursor, home.lake.root, pieces, staging / "rows.parquet", path)]))


def _crowded_folders(table: Table, signatures: Mapping[str, str | None]) -> Iterator[tuple[str, dict[str, int]]]:
    """Each with the sizes of its small files, by path."""
    by_folder = defaultdict(list)
    for path, signature in signatures.items():
        if signature and signature != MISSING:
            by_folder[path.rpartition("/")[0]].append((path, signature))
    for folder, files in by_folder.items():
        if len(files) >= FEWEST_WHEN_CLOSED:
            sizes = {path: size for path, signature in sorted(files) if (size := _size_if_due(table, path, signature))}
            is_cheap = sum(sizes.values()) <= LITTLE_BYTES and _is_closed(table, folder)
            if len(sizes) >= (FEWEST_WHEN_CLOSED if is_cheap else FEWEST):
                yield folder, sizes


def _size_if_due(table: Table, path: str, signature: str) -> int | None:
    size, written_at = size_and_time(signature)
    if is_derived(path) and time.time() - written_at < QUIET.total_seconds():
        return None
    # A table without days never closes, and would have all of its history rewritten again and again.
    return None if size >= SMALL_BYTES or (table.grain is Grain.WHOLE and is_merged(path)) else size


def _is_closed(table: Table, folder: str) -> bool:
    partition = date.min if table.grain is Grain.WHOLE else date.fromisoformat(folder.rpartition("=")[2])
    return table.grain.last_day(partition) < (datetime.now(UTC) - QUIET).date()
