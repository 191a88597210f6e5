"""Reading pieces out of their files by row number: to check them, and to put them into another file."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

import duckdb

from fr_assets.resources import duck
from fr_assets.resources.errors import StoreError
from fr_assets.resources.ledger_schema import Piece
from fr_assets.resources.minutes import DIGEST_RANGE, pack, unpack
from fr_assets.resources.piece_files import MISSING, signature_of
from fr_assets.resources.sql import quote_text


class RowsDifferError(StoreError):
    """The rows did not come through unchanged: a file is damaged, or the files have different columns."""


@dataclass(frozen=True)
class Repacked:
    """A staged file with the same rows as the `old` pieces, which the `new` ones replace."""

    file: Path
    old: Sequence[Piece]
    new: Sequence[Piece]


def repack(cursor: duck.Connection, lake: Path, pieces: Sequence[Piece], file: Path, path: str) -> Repacked:
    """Writes pieces of one partition into one file. The parts that a raw file grew by become one piece."""
    pieces = sorted(pieces, key=lambda piece: (piece.owner, piece.part))
    rows = " UNION ALL BY NAME ".join(_scans(cursor, lake, pieces))
    cursor.execute(f"COPY ({rows}) TO {quote_text(file)} ({duck.PARQUET}, PRESERVE_ORDER true)")
    signature, first_row, new = signature_of(file.stat()), 0, []
    # The spans of a derived day have no owner, and stay apart.
    for _, same in groupby(pieces, key=lambda piece: piece.owner or piece.part):
        new.append(replace(_joined(list(same)), path=path, first_row=first_row, signature=signature, damage=None))
        first_row += new[-1].rows
    if damage_of(cursor, file, new):
        raise RowsDifferError(f"The rows of {pieces[0].path} and the files beside it changed as they were copied.")
    return Repacked(file, pieces, new)


def _scans(cursor: duck.Connection, lake: Path, pieces: Sequence[Piece]) -> Iterator[str]:
    """Queries that give the pieces' rows in order, which a sort would have to hold in memory."""
    stretches: list[Piece] = []
    for piece in pieces:
        last = stretches[-1] if stretches else None
        if last and (last.path, last.first_row + last.rows) == (piece.path, piece.first_row):
            stretches[-1] = replace(last, rows=last.rows + piece.rows)
        else:
            stretches.append(piece)
    held = duck.rows_by_file(cursor, list({lake / each.path for each in pieces}))
    # Whole files share a scan, since each scan costs milliseconds to plan.
    for is_whole, same in groupby(stretches, key=lambda each: each.rows == held[lake / each.path]):
        if is_whole:
            yield f"FROM {duck.read_files([lake / each.path for each in same])}"
            continue
        for each in same:
            numbers = f"{each.first_row} AND {each.first_row + each.rows - 1}"
            yield f"FROM {duck.read_files([lake / each.path])} WHERE file_row_number BETWEEN {numbers}"


def _joined(parts: list[Piece]) -> Piece:
    digests = Counter[str]()
    for part in parts:
        digests.update(part.digests)
    has_minutes = all(part.minutes and part.time_column == parts[0].time_column for part in parts)
    return replace(
        parts[0],
        rows=sum(part.rows for part in parts),
        digests={day: digest % DIGEST_RANGE for day, digest in sorted(digests.items())},
        minutes=pack(sums for part in parts for sums in unpack(part.minutes or b"")) if has_minutes else None,
    )


def _join_pieces(pieces: Sequence[Piece]) -> str:
    """Keeps the rows, numbered as `_row`, that belong to one of a file's pieces, and adds its `number`."""
    columns = {
        "number": list(range(len(pieces))),
        "start": [piece.first_row for piece in pieces],
        "stop": [piece.first_row + piece.rows for piece in pieces],
    }
    listed = ", ".join(f"unnest({quote_text(values)}::BIGINT[]) AS {name}" for name, values in columns.items())
    return f"ASOF JOIN (SELECT {listed}) AS pieces ON _row >= pieces.start WHERE _row < pieces.stop"


def rows_by_piece(file: Path, pieces: Sequence[Piece]) -> str:
    """A query for a file's rows, each with the place of its piece in `pieces` as `file`."""
    rows = f"(SELECT *, file_row_number AS _row FROM {duck.read_files([file])})"
    return f"SELECT stored.* EXCLUDE (_row), pieces.number AS file FROM {rows} AS stored {_join_pieces(pieces)}"


def damage_of(cursor: duck.Connection, file: Path, pieces: Sequence[Piece], named_columns: bool = False) -> str | None:
    """How a file differs from what the ledger says of its pieces, from reading all of it."""
    if not file.exists():
        return MISSING
    # To DuckDB, a file that this user may not read looks damaged.
    with suppress(FileNotFoundError):
        file.open("rb").close()
    rows = duck.read_files([file])
    try:
        row_hash = duck.named_row_hash(cursor.sql(f"FROM {rows}").columns) if named_columns else duck.ROW_HASH
        [(count,)] = cursor.execute(f"SELECT count(*) FROM {rows}").fetchall()
        hashes = f"(SELECT {row_hash} AS _hash, file_row_number AS _row FROM {rows})"
        if len(pieces) == 1 and count == pieces[0].rows:
            query = f"SELECT sum({row_hash}) FROM {rows}"
        else:
            query = f"SELECT sum(_hash) FROM {hashes} {_join_pieces(pieces)} "
            query += "GROUP BY pieces.number ORDER BY pieces.number"
        digests = [digest % DIGEST_RANGE for (digest,) in cursor.execute(query).fetchall()]
    except (duckdb.OutOfMemoryException, duckdb.InterruptException):
        raise
    except (duckdb.Error, UnicodeDecodeError):
        return "is cut short or corrupt"
    has_pieces = digests == [sum(piece.digests.values()) % DIGEST_RANGE for piece in pieces]
    if count == (recorded := sum(piece.rows for piece in pieces)):
        return None if has_pieces else "has other rows than the ledger recorded"
    return f"has {count:,} rows, not the {recorded:,} that the ledger recorded"
