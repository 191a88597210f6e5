"""The header and rows of a CSV file that people save from spreadsheets: with titles, totals and any separator."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from fr_assets.ingest.header import HEADER_WITHIN_LINES, TOTALS, likeliest_header, plain_name
from fr_assets.ingest.lines import KEPT_CHARACTERS, LINES
from fr_assets.ingest.raw_file import RawFile, Refused

# The file is held in memory, since any line, even the last, may decide the format of its dates and amounts.
MAX_BYTES = 256 << 20
MAX_LINES = 4_000_000
ROWS_PER_BATCH = 20_000
# No date or amount is longer, and trying to parse longer text wastes time.
MAX_VALUE_LENGTH = 80
# What database clients write for NULL.
NULLS = ["NULL", "null", r"\N"]
SPLIT_NUMBER = re.compile(r"\D*\d+,\d+(\.\d+)?\D*")


@dataclass(frozen=True)
class Form:
    """The columns of one kind of file."""

    required: tuple[str, ...]
    # The column that a heading stands for.
    name_of: Callable[[str], str]
    # The columns with each record's time, with its number, and with a text that a row of totals lacks.
    time: str
    number: str
    label: str
    # The columns that even a row without its empty last cells must reach.
    reached: tuple[str, ...]


class Row(NamedTuple):
    line_number: int
    line: str
    problem: str | None = None
    # Why the row is ignored, if it is valid but holds no record (a title, a header, totals or empty cells).
    filler: str | None = None
    cells: list[str] | None = None


def clean(cell: str) -> str:
    """With plain digits and single spaces; empty if it is too long to be a date or an amount."""
    return " ".join(unicodedata.normalize("NFKC", cell).split()) if len(cell) <= MAX_VALUE_LENGTH else ""


def schema_with(*columns: str) -> pa.Schema:
    return pa.schema([*LINES, *((name, pa.string()) for name in ("filler", *columns))])


class SavedTable:
    """A file's cells, by column. A column that it lacks, or that is in `ignored`, has empty ones.

    `headings` has each column's heading by its name, and `title` is the text above the header.
    """

    def __init__(self, raw: RawFile, form: Form, ignored: Sequence[str] = ()) -> None:
        self._form, self._lines = form, _read_lines(raw)
        self._header_index, self.separator, cells = likeliest_header(self._lines, form.required, form.name_of)
        self._plain_names = list(map(plain_name, cells))
        self._positions = self._find_columns(cells, {*map(plain_name, ignored)} - {*form.required})
        self.headings = {name: cells[index].strip() for name, index in self._positions.items()}
        self.title = "".join(self._lines[: self._header_index])
        rows = self._rows()
        batches = iter(lambda: list(islice(rows, ROWS_PER_BATCH)), [])
        self._table = pa.Table.from_batches(list(map(self._batch, batches)))
        self._is_record = pc.is_valid(self.column(form.time))

    def _find_columns(self, cells: list[str], ignored: set[str]) -> dict[str, int]:
        """Of several headings for one column, the column's own name wins, or else the first. The rest keep theirs."""
        required, positions = self._form.required, dict[str, int]()
        for index, (cell, plain) in enumerate(zip(cells, self._plain_names, strict=True)):
            name = self._form.name_of(cell)
            if plain not in ignored:
                is_taken = name in positions or name in {*self._plain_names} - ignored
                positions.setdefault(plain if is_taken else name, index)
        lacking = [name for name in required if name not in positions]
        if len(lacking) == len(required):
            raise Refused(
                f"none of its first {HEADER_WITHIN_LINES} lines is a header with {', '.join(required)}; "
                "save it as CSV in UTF-8, with that header"
            )
        if lacking:
            raise Refused(f"its header on line {self._header_index + 1} lacks {', '.join(lacking)}; export that too")
        return positions

    def refuse_repeats_of(self, columns: Sequence[str]) -> None:
        for plain in (self._plain_names[self._positions[name]] for name in columns if name in self._positions):
            if self._plain_names.count(plain) > 1:
                line = self._header_index + 1
                raise Refused(f"its header on line {line} has {plain} twice; remove one of the columns")

    def set_aside(self, name: str) -> None:
        """Undoes taking a heading for the column `name`."""
        own_name = plain_name(self.headings[name])
        self.headings[own_name], self._positions[own_name] = self.headings.pop(name), self._positions.pop(name)

    def column(self, name: str) -> pa.ChunkedArray:
        """NULL in the rows that hold no record."""
        if name in self._positions:
            return self._table[str(self._positions[name])]
        return pc.if_else(self._is_record, "", None)

    def distinct(self, name: str, where: pa.ChunkedArray | None = None) -> list[str]:
        cells = self.column(name) if where is None else self.column(name).filter(where)
        return list(cells.drop_null().unique().to_numpy(zero_copy_only=False))

    def first_lines(self, *names: str) -> dict[str, int]:
        """Each distinct cell of the columns, cleaned, with the number of its first line."""
        found: dict[str, int] = {}
        for name in names:
            for line_number, cell in self._combinations([self.column(name)])[1]:
                found.setdefault(clean(cell), line_number)
        return found

    def apply(self, rule: Callable[..., str | None], *columns: str | pa.ChunkedArray) -> pa.ChunkedArray:
        """The rule's value for each record. It is called once for each distinct combination of the columns' cells."""
        indices, combinations = self._combinations([self.column(c) if isinstance(c, str) else c for c in columns])
        values = []
        for line_number, *cells in combinations:
            try:
                values.append(rule(*cells))
            except Refused as refusal:
                raise Refused(f"on line {line_number}, {refusal}") from None
        return pa.chunked_array([pa.array(values, pa.string())]).take(indices)

    def batches(self, schema: pa.Schema, values: Mapping[str, pa.ChunkedArray]) -> Iterator[pa.RecordBatch]:
        """Every row, with the values of those that hold a record."""
        own = {name: self._table[name] for name in schema_with().names}
        yield from pa.table({**own, **values}, schema=schema).to_batches(ROWS_PER_BATCH)

    def _combinations(self, columns: list[pa.ChunkedArray]) -> tuple[pa.ChunkedArray, Iterator[tuple[Any, ...]]]:
        """Each distinct combination of cells, after its first line's number; and each row's index among them."""
        # With its length before each cell, no two combinations give one key.
        parts = (part for cells in columns for part in (pc.binary_length(cells).cast(pa.string()), cells))
        keys = pc.binary_join_element_wise(*parts, ":")
        distinct = keys.drop_null().unique()
        firsts = pc.index_in(distinct, keys)
        found = (each.take(firsts).to_numpy().tolist() for each in (self._table["line_number"], *columns))
        return pc.index_in(keys, distinct), zip(*found, strict=True)

    def _batch(self, rows: list[Row]) -> pa.RecordBatch:
        numbers, lines, problems, fillers, records = zip(*rows, strict=True)
        kept = [line.rstrip("\r\n")[:KEPT_CHARACTERS] for line in lines]
        own = {"line_number": numbers, "line": kept, "problem": problems, "filler": fillers}
        batch = pa.RecordBatch.from_pydict(own, schema_with())
        cells = pa.array(records, pa.list_(pa.string()))
        for index in self._positions.values():
            column = pc.utf8_trim_whitespace(pc.list_element(cells, index))
            batch = batch.append_column(str(index), pc.if_else(pc.is_in(column, pa.array(NULLS)), "", column))
        return batch

    def _rows(self) -> Iterator[Row]:
        """Each non-blank row, numbered by its first line."""
        lines, start = self._lines, self._header_index + 1
        for index, line in enumerate(lines[:start]):
            if line.strip():
                yield Row(index + 1, line, filler="title or header")
        while start < len(lines):
            offset, rest = start, map(lines.__getitem__, range(start, len(lines)))
            reader = csv.reader(rest, delimiter=self.separator, skipinitialspace=True, strict=True)
            try:
                for cells in reader:
                    end = offset + reader.line_num
                    if end - start > 1 and self._swallows_rows(cells):
                        raise csv.Error
                    line = "".join(lines[start:end])
                    if line.strip():
                        yield self._row(start + 1, line, cells)
                    start = end
            except csv.Error:
                # Restart on the next line, so that a stray quote loses only one row.
                problem = f"a quote is not closed, or a cell is over {csv.field_size_limit():,} characters"
                yield Row(start + 1, lines[start], problem)
                start += 1

    def _swallows_rows(self, cells: list[str]) -> bool:
        """Detects an unclosed quote: a cell may have line breaks, but not a whole row's worth of separators as well."""
        separators = sum(cell.count(self.separator) for cell in cells if "\n" in cell or "\r" in cell)
        return separators >= len(self._plain_names) - 1

    def _row(self, line_number: int, line: str, cells: list[str]) -> Row:
        width, form, at = len(self._plain_names), self._form, self._positions
        # Nearly all rows are like this.
        if len(cells) == width and cells[at[form.time]][:1].isdigit() and cells[at[form.label]].strip():
            return Row(line_number, line, None, None, cells)
        cells = [cell.strip() for cell in cells]
        if (first := next(filter(None, cells), None)) is None:
            return Row(line_number, line, filler="empty row")
        if TOTALS.fullmatch(first) and not any(cells[at[form.label] : at[form.label] + 1]):
            return Row(line_number, line, filler="totals row")
        if not first[0].isdigit() and list(map(plain_name, cells)) == self._plain_names:
            return Row(line_number, line, filler="title or header")
        if len(cells) > width and (any(cells[width:]) or self._number_is_split(cells)):
            return Row(
                line_number, line, "more cells than the header has; a value that holds the separator needs quotes"
            )
        if len(cells) <= at[form.number] and line[-1] not in "\r\n" and self._is_truncated_record(cells):
            raise Refused(f"it stops in the middle of line {line_number}, so it is truncated or still being written")
        if len(cells) < width and len(cells) <= max(at[name] for name in form.reached):
            return Row(line_number, line, "fewer cells than the header has")
        # Some programs leave out the empty cells at the end of a row.
        return Row(line_number, line, cells=cells + [""] * (width - len(cells)))

    def _number_is_split(self, cells: list[str]) -> bool:
        index = self._positions[self._form.number]
        return self.separator == "," and bool(SPLIT_NUMBER.fullmatch(",".join(cells[index : index + 2])))

    def _is_truncated_record(self, cells: list[str]) -> bool:
        """Distinguishes a truncated record from a note under the table."""
        return any(cell[:1].isdigit() for cell in cells[: self._positions[self._form.time] + 1])


def _read_lines(raw: RawFile) -> list[str]:
    data = io.BytesIO()
    while data.tell() <= MAX_BYTES and (block := raw.read()):
        data.write(block)
    if data.tell() <= MAX_BYTES:
        data.seek(0)
        lines = list(islice(io.TextIOWrapper(data, "utf-8-sig", errors="replace", newline=""), MAX_LINES + 1))
        if len(lines) <= MAX_LINES:
            return lines
    raise Refused(f"it is over {MAX_BYTES >> 20} MB or {MAX_LINES:,} lines; split it into several exports")
