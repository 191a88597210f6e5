"""Putting pseudonyms in place of ids: in any rows, and so in pieces of the lake and in loose Parquet files."""

import shutil
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

import pyarrow as pa

from fr_assets.ingest.mentions import WORD_LENGTH
from fr_assets.ingest.pseudonyms import PSEUDONYM, Pseudonyms
from fr_assets.ingest.source import FILENAME
from fr_assets.ingest.tables import REJECTED_LINES
from fr_assets.resources import duck
from fr_assets.resources.folders import sync
from fr_assets.resources.piece_files import StagedPiece
from fr_assets.resources.sql import quote_name, quote_text

TEXTS_PER_BATCH = 10_000

# A row's own id also goes from its other columns, such as a link that was made for one donor.
WITHOUT_OWN_ID = r"""
CASE WHEN length(ids.old) >= {shortest} AND contains({text}, ids.old)
    THEN regexp_replace(
        {text}, '(^|[^\pL\pN])' || regexp_escape(ids.old) || '($|[^\pL\pN])', '\1' || ids.new || '\2', 'g'
    )
    ELSE {text}
END
"""


def free_text_columns(pseudonyms: Pseudonyms, columns: Sequence[str]) -> list[str]:
    if list(columns[: len(REJECTED_LINES.columns)]) == REJECTED_LINES.column_names:
        return ["line"]
    return [name for name in columns if name in pseudonyms.identifier.mentioned_in]


def may_hold(pseudonyms: Pseudonyms, columns: Sequence[str]) -> bool:
    return pseudonyms.column in columns or bool(free_text_columns(pseudonyms, columns))


class Replacement:
    """What is to change in some rows. They come as a query, with the day that retention goes by as `_day`."""

    def __init__(self, pseudonyms: Pseudonyms, cursor: duck.Connection, rows: str) -> None:
        self._pseudonyms, self._cursor = pseudonyms, cursor
        self._through = pseudonyms.demand().expired_through
        types = self._types(rows)
        self._texts = [name for name in free_text_columns(pseudonyms, list(types)) if types[name] == "VARCHAR"]
        counts = [self._register("ids", self._new_ids(rows, types))]
        counts += [self._register(f"texts_{n}", self._new_texts(rows, name)) for n, name in enumerate(self._texts)]
        self.is_needed = any(counts)

    def _types(self, rows: str) -> dict[str, str]:
        return {name: kind for name, kind, *_ in self._cursor.execute(f"DESCRIBE {rows}").fetchall()}

    def _register(self, name: str, changes: Iterable[tuple[str, str, str]]) -> int:
        columns = list(zip(*set(changes), strict=True)) or [(), (), ()]
        table = pa.table([pa.array(each, pa.string()) for each in columns], ["scope", "old", "new"])
        self._cursor.register(name, table)
        return int(table.num_rows)

    def _id_and_scope(self, types: dict[str, str]) -> tuple[str, str]:
        scope = self._pseudonyms.identifier.counted_within if self._through > date.min else None
        own, within = (
            f"coalesce(CAST(stored.{quote_name(name)} AS VARCHAR), '')" if name in types else "''"
            for name in (self._pseudonyms.column, scope or "")
        )
        return own, within

    def _new_ids(self, rows: str, types: dict[str, str]) -> Iterator[tuple[str, str, str]]:
        pseudonyms, (own, scope) = self._pseudonyms, self._id_and_scope(types)
        query = (
            f"SELECT {scope}, _day <= $through AS have_expired, list(DISTINCT {own}) FROM ({rows}) AS stored "
            f"WHERE {own} <> '' AND NOT regexp_full_match({own}, $pseudonym) GROUP BY 1, 2 ORDER BY have_expired DESC"
        )
        groups = self._cursor.execute(query, {"through": self._through, "pseudonym": PSEUDONYM.pattern}).fetchall()
        lengths = set(pseudonyms.lengths)
        for within, have_expired, ids in groups:
            going = [each for each in ids if len(each.strip()) in lengths and pseudonyms.is_forgotten(each.strip())]
            if self._through > date.min:
                going += pseudonyms.expired_among(within, ids, have_expired)
            yield from ((within, each, pseudonyms.of(each)) for each in going)

    def _new_texts(self, rows: str, column: str) -> Iterator[tuple[str, str, str]]:
        pseudonyms, query = self._pseudonyms, f"SELECT DISTINCT {quote_name(column)} FROM ({rows})"
        for batch in duck.batches(self._cursor, query, TEXTS_PER_BATCH) if pseudonyms.lengths else ():
            for text in filter(None, batch[0].to_pylist()):
                if (new := pseudonyms.mentions.replace(text, pseudonyms.of)) != text:
                    yield "", text, new

    def applied_to(self, rows: str) -> str:
        """A query for those rows or some of them, as they are to be, with `_changed`."""
        types, column = self._types(rows), self._pseudonyms.column
        own, scope = self._id_and_scope(types)
        joins, tests = [f"LEFT JOIN ids ON ids.old = {own} AND ids.scope = {scope}"], ["ids.new IS NOT NULL"]
        values = {name: f"stored.{quote_name(name)}" for name in types}
        for number, name in enumerate(self._texts):
            if name in types:
                joins.append(f"LEFT JOIN texts_{number} ON texts_{number}.old = {values[name]}")
                tests.append(f"texts_{number}.new IS NOT NULL")
                values[name] = f"coalesce(texts_{number}.new, {values[name]})"
        for name, kind in types.items():
            if name == column:
                # A column of numbers has no room for a pseudonym.
                values[name] = f"if(ids.new IS NULL, {values[name]}, {'ids.new' if kind == 'VARCHAR' else 'NULL'})"
            elif kind == "VARCHAR" and name != FILENAME.name:
                values[name] = WITHOUT_OWN_ID.format(text=values[name], shortest=WORD_LENGTH)
        selected = ", ".join(f"{value} AS {quote_name(name)}" for name, value in values.items())
        return f"SELECT {selected}, {' OR '.join(tests)} AS _changed FROM ({rows}) AS stored {' '.join(joins)}"


def _rows_of(files: Sequence[Path], day: date) -> str:
    numbered = f"DATE {quote_text(day)} AS _day, file_index AS _file, file_row_number AS _row"
    return f"SELECT *, {numbered} FROM {duck.read_files(files, by_name=True)}"


def _copy(cursor: duck.Connection, rows: str, file: Path) -> None:
    stored = f"SELECT * EXCLUDE (_day, _file, _row, _changed) FROM ({rows}) ORDER BY _row"
    cursor.execute(f"COPY ({stored}) TO {quote_text(file)} ({duck.PARQUET})")


def with_pseudonyms(
    pseudonyms: Pseudonyms, pieces: Sequence[tuple[StagedPiece, int]], new_folder: Callable[[], Path]
) -> Iterator[tuple[StagedPiece, int]]:
    """Takes pieces of one partition, each with its first row in its file.

    Yields those that change, written anew, each with the number of rows that changed.
    """
    table = pieces[0][0].table
    files, day = list(dict.fromkeys(piece.file for piece, _ in pieces)), table.grain.last_day(pieces[0][0].partition)
    with pseudonyms.home.duckdb.cursor() as cursor:
        replacement = Replacement(pseudonyms, cursor, rows := _rows_of(files, day))
        if not replacement.is_needed:
            return
        found = (
            f"SELECT _file, list(_row ORDER BY _row) FROM ({replacement.applied_to(rows)}) WHERE _changed GROUP BY 1"
        )
        changed = {files[number]: numbers for number, numbers in cursor.execute(found).fetchall()}
        for piece, first in pieces:
            numbers, stop = changed.get(piece.file, []), first + piece.rows
            if count := bisect_left(numbers, stop) - bisect_left(numbers, first):
                folder = new_folder()
                (place := folder / f"_partition={piece.partition}" / "_owner=0").mkdir(parents=True)
                own = f"{_rows_of([piece.file], day)} WHERE file_row_number BETWEEN {first} AND {stop - 1}"
                _copy(cursor, replacement.applied_to(own), place / "data.parquet")
                (new,) = duck.collect(cursor, table, folder, [piece.owner])
                yield replace(new, part=piece.part), count


def replace_in_file(pseudonyms: Pseudonyms, file: Path, day: date) -> None:
    """For a Parquet file that the ledger does not list."""
    with pseudonyms.home.duckdb.cursor() as cursor:
        replacement = Replacement(pseudonyms, cursor, rows := _rows_of([file], day))
        if replacement.is_needed:
            (new := file.with_name(f".{file.name}.part")).touch(0o600)
            _copy(cursor, replacement.applied_to(rows), new)
            shutil.copymode(file, new)
            sync(new, [new])
            new.replace(file)
            sync(file.parent, [file.parent])
