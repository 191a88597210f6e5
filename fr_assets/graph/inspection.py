"""Comparing the lake's files with the ledger, both ways. What is found damaged becomes stale, and a run mends it."""

import os
import shutil
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from pathlib import Path

import sqlalchemy as sa

from fr_assets.graph.built_in_checks import FOREIGN_FILE, LEFTOVER_FILE
from fr_assets.graph.step import Run
from fr_assets.home import Home
from fr_assets.resources import ledger_schema
from fr_assets.resources.batching import chunks
from fr_assets.resources.health_record import StoredFinding
from fr_assets.resources.ledger_schema import Piece
from fr_assets.resources.piece_files import MISSING, is_merged, partition_folder, piece_name, signature_of, without_part
from fr_assets.resources.repacking import damage_of
from fr_assets.resources.swap_lock import OvertakenError
from fr_assets.resources.table import Days, Grain, Table
from fr_assets.text.sentences import listed

SET_ASIDE_FOLDER = "set-aside"
FILES_PER_COMMIT = 500


def inspect_lake(
    home: Home,
    tables: Collection[Table],
    thorough: Days | None = None,
    progress: Callable[[str], None] = lambda _: None,
) -> None:
    """Reads a file only if its size or time has changed, or if it is in the `thorough` days. Needs no writer lock."""
    recorded = home.ledger.signatures()
    with_strays = {each.asset for each in strays(home)}
    for table in tables:
        expected = recorded[table.name]
        # Only the lake's owner can list a private table, and the next look covers one that a commit overtook.
        with suppress(PermissionError, OvertakenError):
            if thorough or table.key in with_strays or _signatures(home, table, expected) != expected:
                _inspect_table(home, table, thorough, progress)


def strays(home: Home) -> list[StoredFinding]:
    """Parquet files in a table's folder that the ledger does not list. Each one's subject is its path."""
    return [each for kind in (LEFTOVER_FILE, FOREIGN_FILE) for each in home.health.findings(check_name=kind)]


def set_aside_strays(run: Run, tables: Sequence[Table]) -> None:
    """A leftover's rows are accounted for. Any other stray may be the only copy of its rows, and waits for a repair."""
    home = run.home
    if not (keys := {each.asset for each in strays(home)} & {table.key for table in tables}):
        return
    # This run may have written over some of them.
    inspect_lake(home, [table for table in tables if table.key in keys])
    found = [
        each for each in strays(home) if each.asset in keys and (each.check_name == LEFTOVER_FILE or run.request.repair)
    ]
    folder, moved = home.folder / SET_ASIDE_FOLDER / f"{datetime.now(UTC):%Y%m%d-%H%M%S.%f}", []
    purged = {table.key: home.ledger.purged_partitions(table) for table in tables}
    for each in found:
        if each.check_name == LEFTOVER_FILE and each.partition in purged[each.asset]:
            (home.lake.root / each.subject).unlink()
            continue
        folder.parent.mkdir(mode=0o700, exist_ok=True)
        (folder / each.subject).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(home.lake.root / each.subject, folder / each.subject)
        moved.append(each.subject)
    home.health.replace_findings(found, [])
    if moved:
        run.report.notices.append(f"Moved to {folder}, since the ledger does not list them: {listed(moved)}.")


def _inspect_table(home: Home, table: Table, thorough: Days | None, progress: Callable[[str], None]) -> None:
    with home.lake.reading():
        pieces = home.ledger.pieces(table)
        signatures = _signatures(home, table, [piece.path for piece in pieces])
    old = [each for each in strays(home) if each.asset == table.key]
    home.health.replace_findings(old, list(_as_strays(home, table, signatures.keys() - {each.path for each in pieces})))
    days = thorough and thorough.widened_to(table.grain)
    suspects = defaultdict(list)
    for piece in sorted(pieces, key=lambda each: (each.path, each.first_row)):
        if signatures[piece.path] != piece.signature or (days and piece.partition in days):
            suspects[piece.path].append(piece)
    for some in chunks(list(suspects), FILES_PER_COMMIT):
        progress(f"Reading {some[-1]}")
        results = [(suspects[path][0], _damage_of(home, table, suspects[path], signatures[path])) for path in some]
        with home.ledger.transaction() as connection:
            for piece, damage in results:
                # A file that a run has replaced meanwhile has another signature, and is left alone.
                same = ledger_schema.pieces.update().filter_by(path=piece.path, signature=piece.signature)
                connection.execute(same.values(signature=signatures[piece.path], damage=damage))
                if piece.damage and not damage:
                    # It was restored, and no check could read it meanwhile.
                    state = ledger_schema.states.update().filter_by(asset=table.key, partition=piece.partition)
                    connection.execute(state.values(unchecked=True, unchecked_minutes=None))


def _signatures(home: Home, table: Table, expected: Collection[str]) -> dict[str, str]:
    """The signature of each Parquet file in the table's folder, and of each expected one, by its path in the lake."""
    found, root = dict.fromkeys(expected, MISSING), home.lake.root
    folders = [table.folder]
    if table.grain is not Grain.WHOLE:
        folders = [f"{table.folder}/{each.name}" for each in _entries(root / table.folder)]
    for folder in folders:
        for entry in _entries(root / folder):
            if entry.name.endswith(".parquet") and not entry.name.startswith("."):
                with suppress(FileNotFoundError):
                    found[f"{folder}/{entry.name}"] = signature_of(entry.stat())
    return found


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as entries:
        return list(entries)
    return []


def _damage_of(home: Home, table: Table, pieces: Sequence[Piece], signature: str) -> str | None:
    if signature == MISSING:
        return MISSING
    with home.duckdb.cursor() as cursor:
        return damage_of(cursor, home.lake.root / pieces[0].path, pieces, named_columns=not table.queryable)


def _as_strays(home: Home, table: Table, paths: Collection[str]) -> Iterator[StoredFinding]:
    """A leftover has a name that we give, in a partition that the ledger knows."""
    if not paths:
        return
    ours = {
        piece_name(""),
        *(piece_name(name) for (name,) in home.ledger.select(sa.select(ledger_schema.files.c.filename))),
    }
    known = {partition_folder(table, partition): partition for partition in home.ledger.partitions(table)}
    for path in paths:
        folder, _, name = path.rpartition("/")
        kind = LEFTOVER_FILE if (without_part(name) in ours or is_merged(path)) and folder in known else FOREIGN_FILE
        yield StoredFinding(table.key, kind, known.get(folder, date.min), "", path)
