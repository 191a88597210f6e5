"""Mending damaged pieces from restored files, which may be from before a merge or a rewrite.

A piece's rows are always next to each other, so it is found wherever that many rows have its digest.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

import duckdb

from fr_assets.graph.built_in_checks import LEFTOVER_FILE
from fr_assets.home import Home
from fr_assets.resources import duck
from fr_assets.resources.change import Change, key_of
from fr_assets.resources.health_record import Topic
from fr_assets.resources.ledger_schema import Piece
from fr_assets.resources.minutes import DIGEST_RANGE
from fr_assets.resources.piece_files import MISSING, is_merged, new_merged_path, without_part
from fr_assets.resources.repacking import repack
from fr_assets.resources.sql import quote_text
from fr_assets.resources.table import Table


def unsearched_files(home: Home, tables: Sequence[Table]) -> dict[str, Piece]:
    """The damaged merged files that have changed since they were last searched, each with one of its pieces."""
    damaged = [each for each in home.ledger.damaged_pieces(*tables) if is_merged(each.path)]
    searched = home.health.notes(Topic.SEARCHED) if damaged else {}
    return {each.path: each for each in damaged if each.signature not in (MISSING, searched.get(each.path))}


def salvage(home: Home, tables: Sequence[Table]) -> None:
    unsearched = unsearched_files(home, tables)
    candidates: dict[tuple[str, date], list[str]] = defaultdict(list)
    for path, piece in unsearched.items():
        candidates[piece.table_name, piece.partition].append(path)
    for leftover in home.health.findings(check_name=LEFTOVER_FILE):
        candidates[leftover.asset, leftover.partition].append(leftover.subject)
    for table in (table for table in tables if table.queryable):
        for partition in [partition for name, partition in candidates if name == table.name]:
            if damaged := [each for each in home.ledger.damaged_pieces(table) if each.partition == partition]:
                _mend(home, table, damaged, candidates[table.name, partition])
    if unsearched:
        home.health.note(Topic.SEARCHED, {path: piece.signature for path, piece in unsearched.items()})


def _mend(home: Home, table: Table, damaged: Sequence[Piece], paths: Sequence[str]) -> None:
    # The parts of a raw file that grew are one piece once they are merged.
    parts = defaultdict(list)
    for path in sorted(paths, key=lambda path: (len(path), path)):
        parts[without_part(path)].append(home.lake.root / path)
    with home.lake.staging() as staging, home.duckdb.cursor() as cursor:
        found = {
            key_of(piece): piece
            for number, files in enumerate(parts.values())
            for piece in _found_in(cursor, files, damaged, staging / f"{number}.parquet")
        }
        if found:
            path = new_merged_path(table, damaged[0].partition)
            mended = repack(cursor, staging, list(found.values()), staging / "mended.parquet", path)
            if table.private:
                mended.file.chmod(0o600)
            home.lake.commit(Change(repacked=[replace(mended, old=[p for p in damaged if key_of(p) in found])]))


def _found_in(cursor: duck.Connection, files: list[Path], wanted: Sequence[Piece], copy: Path) -> Iterator[Piece]:
    """Joins the files in `copy`, and yields each wanted piece that it has, as a piece of that file."""
    import numpy as np

    rows = f"FROM {duck.read_files(files)} ORDER BY file_index, file_row_number"
    query = f"SELECT {duck.ROW_HASH} AS row_hash FROM {duck.read_files([copy])} ORDER BY file_row_number"
    try:
        cursor.execute(f"COPY ({rows}) TO {quote_text(copy)} ({duck.PARQUET})")
        hashes = cursor.execute(query).fetchnumpy()["row_hash"]
    except (duckdb.Error, UnicodeDecodeError) as error:
        duck.raise_if_interrupted(error)
        return
    # These overflow as digests do.
    sums = np.insert(np.asarray(hashes, np.uint64), 0, 0).cumsum()
    for piece in wanted:
        digest = np.uint64(sum(piece.digests.values()) % DIGEST_RANGE)
        if piece.rows and len(starts := np.flatnonzero(sums[piece.rows :] - sums[: -piece.rows] == digest)):
            yield replace(piece, path=copy.name, first_row=int(starts[0]))
