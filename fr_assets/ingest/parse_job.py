"""Parsing a batch of files in a thread, while the batch before it is committed."""

from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from pathlib import Path

from fr_assets.graph.step import Run
from fr_assets.ingest.growth import loaded_prefix, may_grow
from fr_assets.ingest.inbox_files import InboxFile
from fr_assets.ingest.parse import ParsedFile, parse
from fr_assets.ingest.source import Source
from fr_assets.resources.ledger_schema import SeenPath

# Files to read, each with what is known of its copies so far.
Files = list[tuple[InboxFile, list[SeenPath]]]


class ParseJob:
    """Starts at once. It writes only to a staging folder of its own, which goes when it is closed."""

    def __init__(self, run: Run, source: Source, files: Files) -> None:
        self.source, self.files, self._run = source, files, run
        self.parsed_files = [_to_parse(run, source, *each) for each in files]
        self.clock = datetime.now(UTC).replace(tzinfo=None)
        self._stopping = False
        self._opened = ExitStack()
        self._cursor = self._opened.enter_context(run.home.duckdb.cursor())
        thread = ThreadPoolExecutor(1)
        self._parsing = thread.submit(self._parse)
        thread.shutdown(wait=False)

    def _parse(self) -> None:
        # Made in the thread, so that a full disk fails this batch alone.
        staging = self._opened.enter_context(self._run.home.lake.staging())
        parse(self._cursor, self.source, self.parsed_files, self.clock, staging, self._progress_until_stopped)

    def wait(self) -> BaseException | None:
        """Returns what parsing raised, if anything, and frees the rows that DuckDB holds of the batch."""
        error = self._parsing.exception()
        self._cursor.close()
        return error

    def is_overtaken(self) -> bool:
        """True if a commit since its start has changed a file that it read only the end of."""
        started_from = {each.filename: each.prefix.record for each in self.parsed_files if each.prefix}
        return bool(started_from) and self._run.home.ledger.files_named(started_from) != started_from

    def close(self) -> None:
        self._stopping = True
        # Repeated, because an interrupt that falls between two queries has no effect.
        while not wait([self._parsing], timeout=0.05).done:
            self._cursor.interrupt()
        self._opened.close()

    def _progress_until_stopped(self, text: str) -> None:
        if self._stopping:
            raise KeyboardInterrupt
        self._run.progress(text)


def one_ahead(jobs: Iterator[ParseJob]) -> Generator[ParseJob, None, None]:
    """Yields each job once it has ended and the next has started, and closes it afterwards.

    After a failure the next job starts later, since the failed batch may be parsed again, a file at a time.
    """
    following = None
    try:
        while current := following or next(jobs, None):
            with closing(current):
                following = None if current.wait() else next(jobs, None)
                yield current
    finally:
        if following:
            following.close()


def _to_parse(run: Run, source: Source, file: InboxFile, seen: list[SeenPath]) -> ParsedFile:
    path = next(each.path for each in seen if each.is_usable)
    grows = may_grow(source, Path(path))
    record = run.home.ledger.files_named([file.filename]).get(file.filename) if grows and not file.redo else None
    prefix = loaded_prefix(run.home, source, record) if record else None
    head = file.logs[path].head if file.logs else None
    return ParsedFile(file.filename, Path(path), file.facts, grows, prefix, head)
