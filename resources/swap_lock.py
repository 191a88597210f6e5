"""The lock between the lake's readers and its commits. A commit waits only briefly, and then breaks it."""

import secrets
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from filelock import ReadWriteLock, Timeout

from fr_assets.resources.errors import StoreError

PATIENCE_SECONDS = 3


class OvertakenError(StoreError):
    """A commit did not wait for this reader, which may have seen part of it."""


class SwapLock:
    def __init__(self, folder: Path) -> None:
        self._file = folder / ".swap.lock"
        # Its text changes whenever the lock is broken.
        self._token = folder / ".swap.token"

    @contextmanager
    def shared(self) -> Iterator[None]:
        token = self._read_token()
        try:
            with self._open() as lock, lock.read_lock():
                yield
        except Exception:
            # A file that was replaced under a query fails it with any kind of error.
            if self._read_token() == token:
                raise
        if self._read_token() != token:
            raise OvertakenError("The lake changed while it was being read: try again.")

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        while True:
            with self._open() as lock:
                try:
                    held = lock.acquire_write(PATIENCE_SECONDS)
                except Timeout:
                    # The slow reader keeps its lock on a file that nobody else will open again.
                    self._file.unlink(missing_ok=True)
                    self._token.write_text(secrets.token_hex(8))
                    continue
                with held:
                    yield
                    return

    def _open(self) -> "closing[ReadWriteLock]":
        return closing(ReadWriteLock(self._file, is_singleton=False))

    def _read_token(self) -> str | None:
        with suppress(FileNotFoundError):
            return self._token.read_text()
        return None
