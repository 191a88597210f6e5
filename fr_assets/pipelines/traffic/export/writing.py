"""What an export is, and how its rows become a file."""

import bz2
import csv
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

from fr_assets.resources import duck
from fr_assets.resources.sql import sql_beside
from fr_assets.text.spreadsheet import as_text

sql = sql_beside(__file__)

Rows = Iterable[Sequence[Any]]

ROWS_PER_FETCH = 10_000


class Verbatim(str):
    """A whole line that is not CSV: a comment, a header, or a line of a text file."""


@dataclass(frozen=True)
class Export:
    name: str
    # A query for the file's rows, or a function that yields them. A NULL is omitted, not written as an empty cell.
    rows: str | Callable[[duck.Connection], Rows]
    headers: tuple[str, ...] = ()
    # Whether the file starts with a comment that gives the day and the sample rate.
    dated: bool = True

    def write(self, cursor: duck.Connection, folder: Path, comment: str = "", private: bool = False) -> None:
        with _replacing(folder / self.name, private) as file:
            file.writelines(f"{line}\n" for line in (comment if self.dated else "", *self.headers) if line)
            writer = csv.writer(file, lineterminator="\n")
            for row in fetch(cursor, self.rows) if isinstance(self.rows, str) else self.rows(cursor):
                if isinstance(row, Verbatim):
                    file.write(f"{row}\n")
                else:
                    writer.writerow([_safe(value) for value in row if value is not None])


def fetch(cursor: duck.Connection, query: str) -> Iterator[tuple[Any, ...]]:
    cursor.execute(query)
    while rows := cursor.fetchmany(ROWS_PER_FETCH):
        yield from rows


def _safe(value: object) -> object:
    if not isinstance(value, str):
        return value
    if not value.isprintable():
        value = "".join(c if c.isprintable() else " " for c in value)
    # Readers skip the lines that start with these, as comments and headers.
    return f"'{value}" if value.startswith(("#", ":")) else as_text(value)


@contextmanager
def _replacing(path: Path, private: bool) -> Iterator[TextIO]:
    """Writes the file atomically, so that a reader never sees part of it."""
    path.parent.mkdir(mode=0o700 if private else 0o777, parents=True, exist_ok=True)
    if private:
        path.parent.chmod(0o700)
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        partial.touch(mode=0o600 if private else 0o666)
        with (bz2.open if path.suffix == ".bz2" else open)(partial, "wt", encoding="utf-8", newline="") as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
