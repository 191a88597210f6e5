"""The lake: Hive-partitioned Parquet files, changed atomically.

New files are written to a staging folder. One ledger transaction then records them together with the renames that put
them in place. After a crash, the next process to open the lake finishes the renames.
"""

import os
import re
import shutil
import tempfile
import threading
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, field
from datetime import date
from pathlib import Path

import sqlalchemy as sa
from filelock import FileLock, ReadWriteLock, Timeout

from fr_assets.resources import ledger
from fr_assets.resources.errors import StoreError
from fr_assets.resources.ledger import FileRecord, Ledger, Piece, Purge, SeenPath
from fr_assets.resources.sql import fingerprint
from fr_assets.resources.table import Days, Grain, Table

FORMAT_VERSION = 1
DIGEST_RANGE = 2**64


@dataclass(frozen=True)
class StagedPiece:
    table: Table
    partition: date
    owner: str
    file: Path
    rows: int
    digests: dict[str, int]


@dataclass
class Change:
    """What one commit does to the lake and its ledger."""

    pieces: list[StagedPiece] = field(default_factory=list)
    # Raw files whose existing pieces are removed, in every table.
    files: list[FileRecord] = field(default_factory=list)
    # Derived partitions whose existing piece is removed, each with its new fingerprint.
    partitions: dict[tuple[Table, date], str] = field(default_factory=dict)
    seen_paths: list[SeenPath] = field(default_factory=list)
    # Individual pieces to remove.
    removed: list[Piece] = field(default_factory=list)
    # Pieces to keep although their file or partition is listed above.
    spared: list[Piece] = field(default_factory=list)
    # Purge records of the files and partitions above are deleted, unless they are listed here again.
    purges: list[Purge] = field(default_factory=list)


class Lake:
    def __init__(self, root: Path, its_ledger: Ledger) -> None:
        self.root = root
        self.ledger = its_ledger
        self._staging = root / ".staging"
        self._committing = threading.Lock()
        self._check_format()

    def _check_format(self) -> None:
        marker = self.root / "_format_version"
        if not marker.exists():
            if self.ledger.select(ledger.pieces.select().limit(1)) and not marker.exists():
                raise StoreError(
                    f"The lake {self.root} is gone: restore it, or delete {self.ledger.path} to start afresh."
                )
            self.root.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(prefix=".", dir=self.root) as folder:
                Path(folder, "version").write_text(f"{FORMAT_VERSION}\n")
                Path(folder, "version").replace(marker)
        if int(marker.read_text()) > FORMAT_VERSION:
            raise StoreError(f"The lake {self.root} has a newer format than this release reads: upgrade fr-assets.")

    def files(self, table: Table, days: Days | None = None, owners: Iterable[str] | None = None) -> list[Path]:
        return [self.root / piece.path for piece in self.ledger.pieces(table, days, owners)]

    def files_in(self, table: Table, partitions: Collection[date]) -> list[Path]:
        return [self.root / piece.path for piece in self.ledger.pieces_in(table, partitions)]

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Blocks commits, so that a query sees a consistent snapshot. The writer does not need this."""
        while True:
            with self._swap_lock() as lock, lock.read_lock():
                if not self.ledger.select(ledger.moves.select().limit(1)):
                    yield
                    return
            with self._swap_lock() as lock, lock.write_lock():
                self._finish_moves()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Takes the writer lock, and cleans up after a writer that crashed."""
        with FileLock(self.root / ".writer.lock"):
            with self.reading():
                shutil.rmtree(self._staging, ignore_errors=True)
            if not self.ledger.select(ledger.partitions.select().limit(1)) and any(
                self.root.glob("[!.]*/**/*.parquet")
            ):
                raise StoreError(
                    f"The ledger {self.ledger.path} is gone: restore it, or delete {self.root} to start afresh."
                )
            yield

    @contextmanager
    def blocking_commits(self) -> Iterator[None]:
        """Blocks commits for the writer's second thread. `reading` would queue other readers behind the commit."""
        with self._committing:
            yield

    def restrict(self, tables: Iterable[Table]) -> None:
        """Makes private tables readable by the owner alone, also those that were public when they were loaded."""
        for folder in (self.root / table.folder for table in tables if table.private):
            if folder.is_dir() and not _is_owner_only(folder):
                folder.chmod(0o700)

    def private_folders(self) -> list[Path]:
        """The folders with rows that only the owner can read, whether or not a table is still declared for them."""
        return [each for each in sorted(self.root.glob("[!._]*")) if _is_owner_only(each) and any(each.glob("*"))]

    def has_writer(self) -> bool:
        try:
            with FileLock(self.root / ".writer.lock", blocking=False):
                return False
        except Timeout:
            return True

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """A temporary folder for new files, on the lake's file system so that they can be renamed into place."""
        self._staging.mkdir(mode=0o700, exist_ok=True)
        folder = Path(tempfile.mkdtemp(dir=self._staging))
        try:
            yield folder
        finally:
            if not self.ledger.select(ledger.moves.select().limit(1)):
                shutil.rmtree(folder, ignore_errors=True)

    def commit(self, change: Change) -> set[tuple[str, date]]:
        """Applies the change atomically, and returns the table names and partitions that it touched."""
        for staged in change.pieces:
            with staged.file.open("rb") as file:
                os.fsync(file.fileno())
            if staged.table.private:
                (self.root / staged.table.folder).mkdir(mode=0o700, exist_ok=True)
                staged.file.chmod(0o600)
        with self._committing, self._swap_lock() as lock, lock.write_lock():
            self._finish_moves()
            with self.ledger.transaction() as connection:
                touched = self._record(connection, change)
            self._finish_moves()
        return touched

    def _record(self, connection: sa.Connection, change: Change) -> set[tuple[str, date]]:
        fingerprints = {(table.name, partition): value for (table, partition), value in change.partitions.items()}
        outgoing: list[dict[str, object]] = [{"owner": record.filename} for record in change.files]
        outgoing += [{"table_name": name, "partition": partition} for name, partition in fingerprints]
        outgoing += [{"table_name": p.table_name, "partition": p.partition, "owner": p.owner} for p in change.removed]
        old = []
        for key in outgoing:
            connection.execute(ledger.purges.delete().filter_by(**key))
            old += [
                Piece(*row)
                for row in connection.execute(ledger.pieces.delete().filter_by(**key).returning(ledger.pieces))
            ]
        new = [
            Piece(each.table.name, each.partition, each.owner, _path_of(each), each.rows, each.digests)
            for each in change.pieces
        ]
        moves: dict[str, str | None] = dict.fromkeys({p.path for p in old} - {p.path for p in change.spared})
        moves |= {_path_of(each): str(each.file.relative_to(self.root)) for each in change.pieces}
        ledger.put(connection, ledger.moves, ({"target": key, "source": value} for key, value in moves.items()))
        ledger.put(connection, ledger.pieces, map(asdict, new + change.spared))
        ledger.put(connection, ledger.purges, map(asdict, change.purges))
        ledger.put(connection, ledger.files, map(asdict, change.files))
        ledger.put(connection, ledger.seen_paths, map(asdict, change.seen_paths))
        touched = {(piece.table_name, piece.partition) for piece in old + new} | set(fingerprints)
        sums = [_sum_of_pieces(connection, *key, fingerprints.get(key)) for key in touched]
        ledger.put(connection, ledger.partitions, map(asdict, sums))
        return touched

    def _finish_moves(self) -> None:
        moves = self.ledger.select(ledger.moves.select())
        for move in moves:
            target = self.root / move.target
            if move.source is None:
                target.unlink(missing_ok=True)
                if target.parent.is_dir() and not any(target.parent.iterdir()):
                    target.parent.rmdir()
            elif (self.root / move.source).exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                (self.root / move.source).replace(target)
        if moves:
            with self.ledger.transaction() as connection:
                connection.execute(ledger.moves.delete())

    def _swap_lock(self) -> "closing[ReadWriteLock]":
        return closing(ReadWriteLock(self.root / ".swap.lock", is_singleton=False))


def _is_owner_only(folder: Path) -> bool:
    return not folder.stat().st_mode & 0o077


def _path_of(piece: StagedPiece) -> str:
    table = piece.table
    folder = (
        table.folder if table.grain is Grain.WHOLE else f"{table.folder}/{table.partition_column}={piece.partition}"
    )
    if not piece.owner:
        return f"{folder}/data.parquet"
    # Spark hides names that start with _ or a dot, and every engine reads * ? [ as a pattern.
    readable = re.sub(r"[^A-Za-z0-9._-]", "-", piece.owner).lstrip("._")
    return f"{folder}/{readable}.{fingerprint(piece.owner)[:12]}.parquet"


def _sum_of_pieces(
    connection: sa.Connection, table_name: str, partition: date, made_from: str | None
) -> ledger.Partition:
    rows = 0
    digests: Counter[str] = Counter()
    for piece in connection.execute(ledger.pieces.select().filter_by(table_name=table_name, partition=partition)):
        rows += piece.rows
        digests.update(piece.digests)
    wrapped = {day: digest % DIGEST_RANGE for day, digest in sorted(digests.items())}
    return ledger.Partition(table_name, partition, rows, wrapped, made_from)
