"""Folders that outlive no process, and changes to folders that outlive a power cut."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout


@contextmanager
def locked_folder(parent: Path) -> Iterator[Path]:
    """A private, temporary folder. Its lock tells a live one from what a crash left."""
    parent.mkdir(exist_ok=True)
    remove_abandoned(parent)
    # Hidden from `remove_abandoned` until it is locked.
    unlocked = Path(tempfile.mkdtemp(prefix=".", dir=parent))
    with FileLock(unlocked / ".lock", thread_local=False):
        folder = unlocked.rename(parent / unlocked.name.removeprefix("."))
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def remove_abandoned(parent: Path) -> None:
    for folder in parent.glob("[!.]*"):
        with suppress(Timeout, OSError), FileLock(folder / ".lock", blocking=False):
            shutil.rmtree(folder)


def sync(root: Path, paths: Iterable[Path]) -> None:
    """Flushes to disk each path that exists, and the folders that lead to it from `root`."""
    for path in {each for leaf in paths for each in (leaf, *leaf.parents) if each.is_relative_to(root)}:
        with suppress(FileNotFoundError):
            descriptor = os.open(path, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
