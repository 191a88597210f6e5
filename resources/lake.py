"""The lake: Hive-partitioned Parquet files, changed atomically.

New files are written to a staging folder. One ledger transaction then records them together with the renames that put
them in place. After a crash, the next process to open the lake finishes the renames.
"""

import shutil
import tempfile
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import date
from itertools import groupby
from pathlib import Path

import duckdb
from filelock import BaseFileLock, FileLock, Timeout

from fr_assets.resources import duck, ledger_schema
from fr_assets.resources.change import Change, Place, key_of, leaving_pieces, record
from fr_assets.resources.errors import DamageError, StoreError
from fr_assets.resources.folders import locked_folder, remove_abandoned, sync
from fr_assets.resources.lake_format import LAKE_FORMAT
from fr_assets.resources.ledger import Ledger
from fr_assets.resources.ledger_schema import Piece
from fr_assets.resources.minutes import Span, holding
from fr_assets.resources.piece_files import MISSING, is_merged
from fr_assets.resources.repacking import Repacked, RowsDifferError, damage_of, repack
from fr_assets.resources.swap_lock import SwapLock
from fr_assets.resources.table import Days, Table

WRITER_LOCK, PUBLISHER_LOCK = ".writer.lock", ".publisher.lock"


class Lake:
    def __init__(self, root: Path, its_ledger: Ledger, new_cursor: Callable[[], duck.Connection]) -> None:
        self.root = root
        self.ledger = its_ledger
        self.is_writer = False
        self.new_cursor = new_cursor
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
        if self.ledger.select(ledger_schema.pieces.select().limit(1)):
            if not self._marker.exists():
                raise StoreError(
                    f"The lake {self.root} is gone: restore it, or delete {self.ledger.path} to start afresh."
                )
        elif any(self.root.glob("[!.]*/**/*.parquet")) and not self.ledger.select(
            ledger_schema.partitions.select().limit(1)
        ):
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

    def files(self, table: Table, days: Days | None = None) -> list[Path]:
        return self.paths(self.ledger.pieces(table, days))

    def files_in(self, table: Table, partitions: Collection[date]) -> list[Path]:
        return self.paths(self.ledger.pieces_in(table, partitions))

    def pieces_during(self, table: Table, spans: Sequence[Span]) -> list[Piece]:
        """The pieces that may have rows in these spans of time."""
        found = []
        for day, of_day in groupby(sorted(spans, key=lambda span: span.day), key=lambda span: span.day):
            minutes = {minute for span in of_day for minute in span.minutes}
            found += holding(table, self.ledger.pieces(table, Days(day, day)), minutes)
        return found

    def paths(self, pieces: Iterable[Piece], pinned_in: Path | None = None) -> list[Path]:
        """The pieces' files, of which a merged one holds other pieces too.

        Raises if one is known to be damaged, so that nothing is ever made from it.
        With `pinned_in`, they are links in that folder, which no commit changes.
        """
        pinned_in = pinned_in or self._pinned_in
        paths = []
        for path, damage in {piece.path: piece.damage for piece in pieces}.items():
            if damage:
                raise _damaged(path, damage)
            paths.append(self._pin(path, pinned_in) if pinned_in else self.root / path)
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
        with FileLock(self.root / WRITER_LOCK, blocking=wait):
            if self._has_moves():
                with self._swap_lock.exclusive():
                    self._finish_moves()
            shutil.rmtree(self._staging, ignore_errors=True)
            remove_abandoned(self._pins)
            self.is_writer = True
            try:
                yield
            finally:
                self.is_writer = False

    def publishing(self) -> BaseFileLock:
        """The lock of whoever writes to slow stores. Take it before the writer lock, or without it."""
        return FileLock(self.root / PUBLISHER_LOCK)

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
        return _is_held(self.root / WRITER_LOCK)

    def has_publisher(self) -> bool:
        return _is_held(self.root / PUBLISHER_LOCK)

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

    def commit(self, change: Change) -> set[Place]:
        """Applies the change atomically, and returns the table names and partitions that it touched."""
        leaving = leaving_pieces(self.ledger, change)
        with self.staging() as staging:
            change = replace(change, repacked=[*change.repacked, *self._remainders(leaving, staging)])
            for staged in change.pieces:
                if staged.table.private:
                    (self.root / staged.table.folder).mkdir(mode=0o700, exist_ok=True)
                    staged.file.chmod(0o600)
            for each in change.repacked:
                with suppress(FileNotFoundError):  # it is made in place of a lost one
                    shutil.copymode(self.root / each.old[0].path, each.file)
            sync(self.root, [*(each.file for each in change.pieces), *(each.file for each in change.repacked)])
            with self._committing, self._swap_lock.exclusive():
                self._finish_moves()
                with self.ledger.transaction() as connection:
                    touched = record(connection, self.root, change, leaving)
                self._finish_moves()
        return touched

    def _remainders(self, leaving: Sequence[Piece], staging: Path) -> Iterator[Repacked]:
        """Each merged file that loses some of its pieces, written again with the rest."""
        gone = set(map(key_of, leaving))
        merged = {piece.path for piece in leaving if is_merged(piece.path)}
        for number, path in enumerate(sorted(merged)):
            pieces = self.ledger.pieces_at([path])
            staying = [piece for piece in pieces if key_of(piece) not in gone]
            if not staying or pieces[0].damage:
                continue
            with self.new_cursor() as cursor:
                try:
                    yield repack(cursor, self.root, staying, staging / f"{number}.parquet", path)
                except (duckdb.Error, RowsDifferError):
                    if not (damage := damage_of(cursor, self.root / path, pieces)):
                        raise
                    with self.ledger.transaction() as connection:
                        connection.execute(ledger_schema.pieces.update().filter_by(path=path).values(damage=damage))

    def _has_moves(self) -> bool:
        return bool(self.ledger.select(ledger_schema.moves.select().limit(1)))

    def _finish_moves(self) -> None:
        """A staged file that is gone was moved already, or was lost: then the target fails its next inspection."""
        moves = self.ledger.select(ledger_schema.moves.select())
        # Deletions come last, so that a reader without the lock never finds a day empty.
        for move in sorted(moves, key=lambda move: move.source is None):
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
                connection.execute(ledger_schema.moves.delete())


def _is_held(lock: Path) -> bool:
    try:
        with FileLock(lock, blocking=False):
            return False
    except Timeout:
        return True


def _damaged(path: str, damage: str) -> DamageError:
    return DamageError(f"The lake's file {path} {damage}: `fr-assets run` mends it, or says what to do.")


def _is_owner_only(folder: Path) -> bool:
    return not folder.stat().st_mode & 0o077
