"""What one commit does to the lake, and recording it in the ledger."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from fr_assets.resources import ledger, ledger_schema
from fr_assets.resources.batching import chunks
from fr_assets.resources.health_record import Topic, owe, put_notes
from fr_assets.resources.ledger import Ledger
from fr_assets.resources.ledger_schema import FileRecord, FileState, Partition, Piece, Purge, SeenPath
from fr_assets.resources.minutes import DIGEST_RANGE, unpack
from fr_assets.resources.piece_files import StagedPiece, signature_of
from fr_assets.resources.repacking import Repacked
from fr_assets.resources.table import Table

# A table's name and a partition.
Place = tuple[str, date]
PIECE_KEY = ("table_name", "partition", "owner", "part")


@dataclass
class Change:
    pieces: list[StagedPiece] = field(default_factory=list)
    # Raw files whose existing pieces are removed, in every table.
    files: list[FileRecord] = field(default_factory=list)
    # Derived partitions whose existing pieces are removed, each with its new fingerprint, and perhaps its spans.
    partitions: dict[tuple[Table, date], str] = field(default_factory=dict)
    spans: dict[tuple[Table, date], list[tuple[int, str]]] = field(default_factory=dict)
    seen_paths: list[SeenPath] = field(default_factory=list)
    # Individual pieces to remove.
    removed: list[Piece] = field(default_factory=list)
    # Pieces to keep although their file or partition is listed above.
    spared: list[Piece] = field(default_factory=list)
    # Purge records of the files and partitions above are deleted, unless they are listed here again.
    purges: list[Purge] = field(default_factory=list)
    # Pieces that move to another file, which changes no table.
    repacked: list[Repacked] = field(default_factory=list)
    # New versions of raw files whose rows change although they were not read.
    versions: dict[str, str] = field(default_factory=dict)
    # More to show of these partitions in Dagster's UI.
    details: Mapping[str, Any] | None = None


def key_of(piece: Piece) -> tuple[str, date, str, int]:
    return piece.table_name, piece.partition, piece.owner, piece.part


def leaving_pieces(its_ledger: Ledger, change: Change) -> list[Piece]:
    pieces = ledger_schema.pieces
    queries = [pieces.select().filter_by(table_name=table.name, partition=day) for table, day in change.partitions]
    queries += [
        pieces.select().where(pieces.c.owner.in_([record.filename for record in some]))
        for some in chunks(change.files, 999)
    ]
    found = {key_of(piece): piece for query in queries for row in its_ledger.select(query) for piece in [Piece(*row)]}
    found |= {key_of(piece): piece for piece in change.removed}
    spared = set(map(key_of, change.spared))
    return [piece for key, piece in found.items() if key not in spared]


def record(connection: sa.Connection, lake: Path, change: Change, leaving: Sequence[Piece]) -> set[Place]:
    """Also records the renames that are to follow. Returns the partitions whose rows or fingerprints it touched."""
    coming = list(map(_as_piece, change.pieces))
    outgoing = [*leaving, *(piece for each in change.repacked for piece in each.old)]
    if keys := [dict(zip(PIECE_KEY, key_of(piece), strict=True)) for piece in outgoing]:
        connection.execute(
            ledger_schema.pieces.delete().filter_by(**{name: sa.bindparam(name) for name in PIECE_KEY}), keys
        )
    moved = [piece for each in change.repacked for piece in each.new]
    ledger.put(connection, ledger_schema.pieces, map(asdict, [*coming, *moved]))

    moves: dict[str, Path | None] = dict.fromkeys(_unused(connection, {piece.path for piece in outgoing}))
    moves |= {each.path: each.file for each in change.pieces}
    moves |= {each.new[0].path: each.file for each in change.repacked}
    renames = ({"target": target, "source": file and str(file.relative_to(lake))} for target, file in moves.items())
    ledger.put(connection, ledger_schema.moves, renames)

    ledger.put_files(connection, change.files)
    for filename, version in change.versions.items():
        connection.execute(ledger_schema.files.update().filter_by(filename=filename).values(version=version))
    changed = [*(each.filename for each in change.files), *change.versions]
    ledger.put(connection, ledger_schema.file_changes, ({"filename": filename} for filename in changed))
    ledger.put(connection, ledger_schema.seen_paths, map(asdict, change.seen_paths))
    loaded = (each.filename for each in change.files if each.state == FileState.LOADED)
    put_notes(connection, Topic.UNREPORTED_FILES, dict.fromkeys(loaded, ""))
    return _record_partitions(connection, change, leaving, coming, _replace_purges(connection, change))


def _as_piece(staged: StagedPiece) -> Piece:
    return Piece(
        table_name=staged.table.name,
        partition=staged.partition,
        owner=staged.owner,
        part=staged.part,
        path=staged.path,
        first_row=0,
        rows=staged.rows,
        digests=staged.digests,
        minutes=staged.minutes,
        time_column=staged.table.time_column,
        signature=signature_of(staged.file.stat()),
    )


def _unused(connection: sa.Connection, paths: set[str]) -> set[str]:
    """A damaged merged file cannot be rewritten, and stays until the last of its pieces has left."""
    column = ledger_schema.pieces.c.path
    queries = (sa.select(column).distinct().where(column.in_(some)) for some in chunks(list(paths), 999))
    return paths.difference(*map(connection.scalars, queries))


def _replace_purges(connection: sa.Connection, change: Change) -> set[Place]:
    """Returns the partitions that lose a record of a purge."""
    keys: list[dict[str, object]] = [{"owner": each.filename} for each in change.files]
    keys += [{"table_name": table.name, "partition": partition} for table, partition in change.partitions]
    keys += [{"table_name": p.table_name, "partition": p.partition, "owner": p.owner} for p in change.removed]
    deleted = ledger_schema.purges.delete().returning(ledger_schema.purges)
    lifted = {Purge(*row) for key in keys for row in connection.execute(deleted.filter_by(**key))}
    ledger.put(connection, ledger_schema.purges, map(asdict, change.purges))
    return {(each.table_name, each.partition) for each in lifted.difference(change.purges)}


def _record_partitions(
    connection: sa.Connection, change: Change, leaving: Sequence[Piece], coming: Sequence[Piece], others: set[Place]
) -> set[Place]:
    """Adds the difference to each partition's totals, since one may have tens of thousands of pieces."""
    fingerprints = {(table.name, partition): value for (table, partition), value in change.partitions.items()}
    spans = {(table.name, partition): value for (table, partition), value in change.spans.items()}
    signed: dict[Place, list[tuple[int, Piece]]] = defaultdict(list, {key: [] for key in (*fingerprints, *others)})
    for sign, pieces in ((-1, leaving), (1, coming)):
        for piece in pieces:
            signed[piece.table_name, piece.partition].append((sign, piece))
    revision = (connection.scalar(sa.select(sa.func.max(ledger_schema.partitions.c.revision))) or 0) + 1
    totals, minutes = [], {}
    for place, differences in signed.items():
        old = connection.execute(
            ledger_schema.partitions.select().filter_by(table_name=place[0], partition=place[1])
        ).first()
        rows, digests = (old.rows, Counter(old.digests)) if old else (0, Counter[str]())
        for sign, piece in differences:
            rows += sign * piece.rows
            digests.update({day: sign * digest for day, digest in piece.digests.items()})
        left = {day: digest % DIGEST_RANGE for day, digest in sorted(digests.items()) if digest % DIGEST_RANGE}
        totals.append(Partition(*place, rows, left, fingerprints.get(place), spans.get(place), revision))
        if differences and all(piece.minutes for _, piece in differences):
            minutes[place] = {minute for _, piece in differences for minute, _, _ in unpack(piece.minutes or b"")}
    ledger.put(connection, ledger_schema.partitions, map(asdict, totals))
    owe(connection, ((each.table_name, each.partition, each.rows, change.details) for each in totals), minutes)
    return set(signed)
