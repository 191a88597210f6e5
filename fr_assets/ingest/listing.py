"""Listing the inbox, and telling the few paths that need a closer look from the many that are as they were."""

import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import sqlalchemy as sa

from fr_assets.home import Home
from fr_assets.ingest.raw_file import COMPRESSION_SUFFIXES, filename_of, state_of
from fr_assets.ingest.source import Source
from fr_assets.resources.errors import FrAssetsError
from fr_assets.resources.ledger_schema import seen_paths
from fr_assets.resources.sql import fingerprint


class Walk:
    """Every file under the roots, following links, with its status."""

    def __init__(self, roots: Sequence[Path]) -> None:
        self._roots = roots
        # The paths that cannot be looked into, with the cause.
        self.unreadable: dict[str, str] = {}
        # The state of each folder just before it was listed.
        self.folders: dict[str, tuple[int, ...]] = {}

    def __iter__(self) -> Iterator[tuple[str, os.stat_result]]:
        waiting, visited = [str(root) for root in self._roots], set()
        while waiting:
            path = waiting.pop()
            try:
                status = os.stat(path)  # noqa: PTH116
                if stat.S_ISREG(status.st_mode):
                    # The ledger stores text, so a non-UTF-8 name is escaped. Such a file then cannot be opened.
                    yield path if path.isascii() else os.fsencode(path).decode(errors="backslashreplace"), status
                elif stat.S_ISDIR(status.st_mode) and (status.st_dev, status.st_ino) not in visited:
                    visited.add((status.st_dev, status.st_ino))
                    self.folders[path], folder = state_of(status), os.path.join(path, "")  # noqa: PTH118
                    waiting += [folder + name for name in sorted(os.listdir(path))]  # noqa: PTH208
            except FileNotFoundError:
                continue  # rotated away since it was listed
            except OSError as error:
                if Path(path) in self._roots or not os.path.lexists(path):
                    raise FrAssetsError(f"Cannot look into {path}: {error.strerror}.") from None
                self.unreadable[path] = str(error.strerror)
                yield path, os.lstat(path)


class Listing:
    """The inbox's paths, compared with their marks.

    A mark is a hash of a file's state and of all sources' rules. The ledger has one for each path that was accepted
    and then found to need no reading. While it matches, the name need not be read, nor the outcome fetched.
    """

    def __init__(self, home: Home, sources: Sequence[Source]) -> None:
        self._rules = int(fingerprint([(each.rules, each.max_rate) for each in sources]), 16) % 2**60
        # All paths that start with the inbox and a slash, which "0" follows.
        is_inside = (seen_paths.c.path > f"{home.inbox}/") & (seen_paths.c.path < f"{home.inbox}0")
        marks = home.ledger.pairs(sa.select(*seen_paths.c["path", "mark"]).where(is_inside))
        walk = Walk([home.inbox])
        self.paths: list[str] = []
        # Those that are new, changed or not accepted.
        self.unmarked: dict[str, os.stat_result] = {}
        for path, status in walk:
            self.paths.append(path)
            if marks.pop(path, None) != self.mark_of(status):
                self.unmarked[path] = status
        # Paths that the ledger has and the inbox no longer does.
        self.gone = list(marks)
        self.unreadable, self._folders = walk.unreadable, walk.folders

    def mark_of(self, status: os.stat_result) -> int:
        # Python hashes numbers alike in every process. Should a version differ, the files are only marked again.
        return hash((self._rules, state_of(status)))

    def has_same_paths(self) -> bool:
        """False once a file has come, gone or been renamed."""
        try:
            return bool(self._folders) and all(
                state_of(Path(folder).stat()) == state for folder, state in self._folders.items()
            )
        except OSError:
            return False

    def paths_named(self, filenames: Iterable[str]) -> list[str]:
        if not (wanted := set(filenames)):
            return []
        # A first pass that needs no function call for each path.
        spellings = {f"{name}{suffix}" for name in wanted for suffix in ("", *COMPRESSION_SUFFIXES)}
        return [path for path in self.paths if path.rpartition("/")[2] in spellings and filename_of(path) in wanted]

    def statuses(self, paths: Iterable[str]) -> dict[str, os.stat_result]:
        """As they are now, since a file may have been written to after it was listed."""
        found = {}
        for path in paths:
            if path in self.unmarked:
                found[path] = self.unmarked[path]
            with suppress(OSError):
                found[path] = os.stat(path)  # noqa: PTH116
        return found
