"""Readers of tables whose columns are found by name, in delimited text and in Parquet. Values come as text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

import pyarrow as pa

from fr_assets.ingest.header import likeliest_header, split_line
from fr_assets.ingest.lines import LINES, TextLines
from fr_assets.ingest.raw_file import RawFile, Refused
from fr_assets.resources.sql import quote_name
from fr_assets.resources.table import INTERNAL

PARQUET_BATCH_ROWS = 50_000

# `cells` holds the values of the wanted columns. `not_a_row` is the reason for which a line has none.
ROWS = pa.schema([*LINES, pa.field("cells", pa.list_(pa.string())), pa.field("not_a_row", pa.string())])


@dataclass(frozen=True)
class NamedColumns:
    columns: tuple[str, ...]
    # What to tell the user if a file lacks one of them.
    remedy: str = field(default="add it to the header", metadata=INTERNAL)

    schema: ClassVar[pa.Schema] = ROWS

    def query(self) -> str:
        named = (f"nullif(cells[{n}], '') AS {quote_name(name)}" for n, name in enumerate(self.columns, 1))
        return f"SELECT * EXCLUDE (cells), {', '.join(named)} FROM raw_lines"

    def _positions(self, header: Sequence[str]) -> list[int]:
        names = list(map(_plain_name, header))
        if missing := [name for name in self.columns if name not in names]:
            raise Refused(f"it has no column named {' or '.join(missing)}; {self.remedy}")
        if repeated := [name for name in self.columns if names.count(name) > 1]:
            raise Refused(f"it has several columns named {repeated[0]}; remove all but one")
        return [names.index(name) for name in self.columns]


@dataclass(frozen=True)
class DelimitedColumns(NamedColumns):
    """The reader of CSV and TSV with a header and a row to a line. It finds the separator, and skips a title.

    It gives the `columns` as text; name them in lower case, with underscores. `not_a_row` is the reason why a line
    is no row, such as `header`: select it as `ignored`.
    """

    def batches(self, raw: RawFile) -> Iterator[pa.RecordBatch]:
        layout = None
        for batch in TextLines().batches(raw):
            if not batch.num_rows:
                continue
            lines, title_lines = batch["line"].to_pylist(), 0
            if layout is None:
                title_lines, layout = self._find_header(lines)
            rows = [(None, None, "above the header")] * title_lines + list(map(layout.read, lines[title_lines:]))
            problems, cells, reasons = (
                pa.array(values, ROWS.field(name).type)
                for name, values in zip(("problem", "cells", "not_a_row"), zip(*rows, strict=True), strict=True)
            )
            problems = batch["problem"].fill_null(problems)
            yield pa.record_batch([batch["line_number"], batch["line"], problems, cells, reasons], schema=ROWS)
        if layout and not (raw.ends_in_line_feed or raw.is_compressed) and layout.looks_cut(lines[-1]):
            raise Refused("it stops in the middle of its last row, so it is truncated or still being written")

    def _find_header(self, lines: list[str]) -> tuple[int, "Layout"]:
        if "\r" in lines[0].strip():
            raise Refused("its lines end in a carriage return alone; save it with Unix or Windows line ends")
        number, separator, header = likeliest_header(lines, self.columns, _plain_name)
        return number, Layout(separator, header, self._positions(header))


@dataclass(frozen=True)
class Layout:
    separator: str
    header: list[str]
    positions: list[int]

    def looks_cut(self, line: str) -> bool:
        """A single field is taken for a note under the table."""
        return 1 < len(split_line(line, self.separator) or []) <= max(self.positions)

    def read(self, line: str) -> tuple[str | None, list[str] | None, str | None]:
        """The line's `problem`, `cells` and `not_a_row`, of which it has one."""
        fields = split_line(line, self.separator)
        if fields is None:
            return "not a row of delimited text", None, None
        if fields == self.header:
            return None, None, "header"
        if not "".join(fields).strip():
            return None, None, "empty row"
        if len(fields) <= max(self.positions):
            return "fewer fields than the header", None, None
        # A separator in an unquoted value would shift the values after it.
        if "".join(fields[len(self.header) :]).strip():
            return "more fields than the header", None, None
        return None, [fields[position].strip() for position in self.positions], None


@dataclass(frozen=True)
class ParquetColumns(NamedColumns):
    """The reader of Parquet. It gives the `columns` as text, and a row counts as a line."""

    def batches(self, raw: RawFile) -> Iterator[pa.RecordBatch]:
        import pyarrow.parquet as pq

        if raw.is_compressed:
            raise Refused("Parquet has its own compression; decompress the file")
        try:
            with pq.ParquetFile(raw.path, page_checksum_verification=True) as file:
                names = [file.schema_arrow.names[position] for position in self._positions(file.schema_arrow.names)]
                first_number = 1
                for batch in file.iter_batches(PARQUET_BATCH_ROWS, columns=names):
                    raw.count_against_limit(batch.nbytes)
                    yield _as_rows([batch[name].cast(pa.string()) for name in names], first_number)
                    first_number += batch.num_rows
        except (pa.ArrowException, OSError) as error:
            cause = str(error).partition("\n")[0].rstrip(".")
            raise Refused(f"it is damaged, truncated or not Parquet ({cause})") from None


def _as_rows(columns: list[pa.Array], first_number: int) -> pa.RecordBatch:
    import numpy as np
    import pyarrow.compute as pc

    rows, width = len(columns[0]), len(columns)
    row_by_row = pa.concat_arrays(columns).take(np.arange(rows * width).reshape(width, rows).T.ravel())
    cells = pa.FixedSizeListArray.from_arrays(row_by_row, width).cast(ROWS.field("cells").type)
    lines = pc.binary_join_element_wise(*columns, ",", null_handling="replace")
    nothing = pa.nulls(rows, pa.string())
    return pa.record_batch([pa.arange(first_number, first_number + rows), lines, nothing, cells, nothing], schema=ROWS)


def _plain_name(name: str) -> str:
    """Hive puts the table's name before a column's, and people change case and spacing."""
    return re.sub(r"[\s_-]+", "_", name.strip().lower().rpartition(".")[2])
