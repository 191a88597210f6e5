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
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from filelock import FileLock, Timeout

from fr_assets.resources import ledger
from fr_assets.resources.errors import DamageError, StoreError
from fr_assets.resources.folders import locked_folder, remove_abandoned, sync
from fr_assets.resources.formats import Format
from fr_assets.resources.health_record import Topic, owe, put_notes
from fr_assets.resources.ledger import FileRecord, FileState, Ledger, Piece, Purge, SeenPath
from fr_assets.resources.sql import fingerprint
from fr_assets.resources.swap_lock import SwapLock
from fr_assets.resources.table import Days, Grain, Table

# A migration that changes a table's columns rewrites its pieces through `commit`.
LAKE_FORMAT: Format["Lake"] = Format()
DIGEST_RANGE = 2**64
MISSING = "is missing"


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
    # More to show of these partitions in Dagster's UI.
    details: Mapping[str, Any] | None = None


class Lake:
    def __init__(self, root: Path, its_ledger: Ledger) -> None:
        self.root = root
        self.ledger = its_ledger
        self._staging = root / ".staging"
        self._pins = root / ".pins"
        self._pinned_in: Path | None = None
        self._committing = threading.Lock()
        self._swap_lock = SwapLock(root)
        self._marker = root / "_format_version"
        self._check_both_are_here()
        if not self._marker.exists():
            self._record_format(LAKE_FORMAT.version)
        if not LAKE_FORMAT.is_current(f"The lake {root}", self._stored_format()):
            with self.writing():
                LAKE_FORMAT.upgrade(self, self._stored_format(), self._record_format)

    def _check_both_are_here(self) -> None:
        """Each test looks first at what a first commit writes last, since that commit may be under way."""
        if self.ledger.select(ledger.pieces.select().limit(1)):
            if not self._marker.exists():
                raise StoreError(
                    f"The lake {self.root} is gone: restore it, or delete {self.ledger.path} to start afresh."
                )
        elif any(self.root.glob("[!.]*/**/*.parquet")) and not self.ledger.select(ledger.partitions.select().limit(1)):
            raise StoreError(
                f"The ledger {self.ledger.path} is gone: restore it, or delete {self.root} to start afresh."
            )

    def _stored_format(self) -> int:
        try:
            return int(self._marker.read_text())
        except ValueError:
            raise StoreError(f"{self._marker} is damaged: restore it from a backup.") from None

    def _record_format(self, version: int) -> None:
        self.root.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=self.root) as folder:
            (new := Path(folder, "version")).write_text(f"{version}\n")
            sync(new, [new])
            new.replace(self._marker)
        sync(self.root.parent, [self.root])

    def files(self, table: Table, days: Days | None = None, owners: Iterable[str] | None = None) -> list[Path]:
        return self.paths(self.ledger.pieces(table, days, owners))

    def files_in(self, table: Table, partitions: Collection[date]) -> list[Path]:
        return self.paths(self.ledger.pieces_in(table, partitions))

    def paths(self, pieces: Iterable[Piece]) -> list[Path]:
        """The pieces' files. Raises if one is known to be damaged, so that nothing is ever made from it."""
        paths = []
        for piece in pieces:
            if piece.damage:
                raise _damaged(piece.path, piece.damage)
            paths.append(self._pin(piece.path, self._pinned_in) if self._pinned_in else self.root / piece.path)
        return paths

    def _pin(self, path: str, folder: Path) -> Path:
        if not (link := folder / path).exists():
            link.parent.mkdir(parents=True, exist_ok=True)
            try:
                link.hardlink_to(self.root / path)
            except FileNotFoundError:
                raise _damaged(path, MISSING) from None
        return link

    @contextmanager
    def pinning(self) -> Iterator[Path]:
        """For a long query: `paths` gives links, in the folder that this yields, which no commit changes.

        So `reading` is needed only while the files are listed. Other threads must not use this object meanwhile.
        """
        with locked_folder(self._pins) as self._pinned_in:
            try:
                yield self._pinned_in
            finally:
                self._pinned_in = None

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Holds up commits for a few seconds, and raises `OvertakenError` at the end if one went ahead.

        The writer does not need this.
        """
        while True:
            with self._swap_lock.shared():
                if not self._has_moves():
                    yield
                    return
            with self._swap_lock.exclusive():
                self._finish_moves()

    @contextmanager
    def writing(self, *, wait: bool = True) -> Iterator[None]:
        """Takes the writer lock, and cleans up after a crash. Raises `filelock.Timeout` if it is not to wait."""
        with FileLock(self.root / ".writer.lock", blocking=wait):
            if self._has_moves():
                with self._swap_lock.exclusive():
                    self._finish_moves()
            shutil.rmtree(self._staging, ignore_errors=True)
            remove_abandoned(self._pins)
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
            if not self._has_moves():
                shutil.rmtree(folder, ignore_errors=True)

    def commit(self, change: Change) -> set[tuple[str, date]]:
        """Applies the change atomically, and returns the table names and partitions that it touched."""
        for staged in change.pieces:
            if staged.table.private:
                (self.root / staged.table.folder).mkdir(mode=0o700, exist_ok=True)
                staged.file.chmod(0o600)
        sync(self.root, (staged.file for staged in change.pieces))
        with self._committing, self._swap_lock.exclusive():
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
        new = list(map(_piece_of, change.pieces))
        moves: dict[str, str | None] = dict.fromkeys({p.path for p in old} - {p.path for p in change.spared})
        moves |= {_path_of(each): str(each.file.relative_to(self.root)) for each in change.pieces}
        ledger.put(connection, ledger.moves, ({"target": key, "source": value} for key, value in moves.items()))
        ledger.put(connection, ledger.pieces, map(asdict, new + change.spared))
        ledger.put(connection, ledger.purges, map(asdict, change.purges))
        ledger.put_files(connection, change.files)
        ledger.put(connection, ledger.seen_paths, map(asdict, change.seen_paths))
        touched = {(piece.table_name, piece.partition) for piece in old + new} | set(fingerprints)
        sums = [_sum_of_pieces(connection, *key, fingerprints.get(key)) for key in touched]
        ledger.put(connection, ledger.partitions, map(asdict, sums))
        owe(connection, ((each.table_name, each.partition, each.rows, change.details) for each in sums))
        loaded = (record.filename for record in change.files if record.state == FileState.LOADED)
        put_notes(connection, Topic.UNREPORTED_FILES, dict.fromkeys(loaded, ""))
        return touched

    def _has_moves(self) -> bool:
        return bool(self.ledger.select(ledger.moves.select().limit(1)))

    def _finish_moves(self) -> None:
        """A staged file that is gone was moved already, or was lost: then the target fails its next inspection."""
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
            sync(self.root, ((self.root / move.target).parent for move in moves))
            with self.ledger.transaction() as connection:
                connection.execute(ledger.moves.delete())


def signature_of(status: os.stat_result) -> str:
    """Without the change time, which a link or a rename alters."""
    return f"{status.st_size} {status.st_mtime_ns}"


def _damaged(path: str, damage: str) -> DamageError:
    return DamageError(f"The lake's file {path} {damage}: `fr-assets run` mends it, or says what to do.")


def _piece_of(staged: StagedPiece) -> Piece:
    path, signature = _path_of(staged), signature_of(staged.file.stat())
    return Piece(
        staged.table.name, staged.partition, staged.owner, 0, path, 0, staged.rows, staged.digests, signature=signature
    )


def _is_owner_only(folder: Path) -> bool:
    return not folder.stat().st_mode & 0o077


def _path_of(piece: StagedPiece) -> str:
    return f"{partition_folder(piece.table, piece.partition)}/{piece_name(piece.owner)}"


def partition_folder(table: Table, partition: date) -> str:
    return table.folder if table.grain is Grain.WHOLE else f"{table.folder}/{table.partition_column}={partition}"


def piece_name(owner: str) -> str:
    if not owner:
        return "data.parquet"
    # Spark hides names that start with _ or a dot, and every engine reads * ? [ as a pattern.
    readable = re.sub(r"[^A-Za-z0-9._-]", "-", owner).lstrip("._")
    return f"{readable}.{fingerprint(owner)[:12]}.parquet"


def _sum_of_pieces(
    connection: sa.Connection, table_name: str, partition: date, made_from: str | None
) -> ledger.Partition:
    rows = 0
    digests: Counter[str] = Counter()
    for piece in connection.execute(ledger.pieces.select().filter_by(table_name=table_name, partition=partition)):
        rows += piece.rows
        digests.update(piece.digests)
    wrapped = {day: digest % DIGEST_RANGE for day, digest in sorted(digests.items())}
    return ledger.Partition(table_name, partition, rows, wrapped, made_from, None, 0)
