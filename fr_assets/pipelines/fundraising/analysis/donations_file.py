"""The reader of contribution tracking exports, which people save from spreadsheets."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import ClassVar

import pyarrow as pa

from fr_assets.ingest.header import HEADER_WITHIN_LINES, likeliest_header
from fr_assets.ingest.lines import KEPT_CHARACTERS, LINES
from fr_assets.ingest.raw_file import RawFile, Refused
from fr_assets.pipelines.fundraising.analysis.spellings import CURRENCY, DATE_ORDER, DECIMAL_MARK, split_time

REQUIRED = ("ts", "utm_source", "utm_campaign", "utm_medium", "country", "contribution_id", "total_amount")
COLUMNS = (*REQUIRED, "id", "banner_history_log_id", "language")
# The file is held in memory, since any line, even the last, may decide the format of its dates and amounts.
MAX_BYTES = 256 << 20
MAX_LINES = 4_000_000
ROWS_PER_BATCH = 20_000
# No date or amount is longer, and trying to parse longer text wastes time.
MAX_VALUE_LENGTH = 64
# Over 27 years of days. More distinct dates than this means an unknown time format, and each is slow to try.
MAX_DATES = 10_000
# What database clients write for NULL.
NULLS = {"NULL", "null", r"\N"}
TOTALS = re.compile(r"(grand |sub)?(totals?|sum):?", re.IGNORECASE)
SPLIT_AMOUNT = re.compile(r"\D*\d+,\d{1,3}(\.\d+)?\D*")


@dataclass(slots=True)
class Row:
    line_number: int
    line: str
    problem: str | None = None
    # Why the row is ignored, if it is valid but holds no record (a title, a header, totals or empty cells).
    filler: str | None = None
    cells: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Header:
    line_index: int
    separator: str
    names: list[str]
    positions: dict[str, int]


@dataclass(frozen=True)
class DonationsFile:
    """Gives each column as text: `ts` as ISO 8601 and `amount` as a plain number, or NULL if they cannot be parsed."""

    date_order: str | None = None
    decimal_mark: str | None = None

    schema: ClassVar[pa.Schema] = pa.schema([*LINES, *((name, pa.string()) for name in ("filler", "amount", *COLUMNS))])

    def query(self) -> str:
        return "FROM raw_lines"

    def batches(self, raw: RawFile) -> Iterator[pa.RecordBatch]:
        lines = _read_lines(raw)
        header = _find_header(lines)
        dates, amounts = self._parse_dates_and_amounts(_rows(lines, header))
        rows = _rows(lines, header)
        while batch := list(islice(rows, ROWS_PER_BATCH)):
            columns: dict[str, Sequence[object]] = {name: [row.cells.get(name) for row in batch] for name in COLUMNS}
            times = (split_time(_clean_cell(row, "ts")) for row in batch)
            columns |= {
                "line_number": [row.line_number for row in batch],
                "line": [row.line[:KEPT_CHARACTERS] for row in batch],
                "problem": [row.problem for row in batch],
                "filler": [row.filler for row in batch],
                "ts": [f"{dates[day]}T{clock}" if day in dates else None for day, clock in times],
                "amount": [amounts.get(_clean_cell(row, "total_amount")) for row in batch],
            }
            yield pa.RecordBatch.from_pydict(columns, schema=self.schema)

    def _parse_dates_and_amounts(self, rows: Iterator[Row]) -> tuple[dict[str, str], dict[str, str]]:
        dates: dict[str, int] = {}
        amounts: dict[str, int] = {}
        for row in rows:
            dates.setdefault(split_time(_clean_cell(row, "ts"))[0], row.line_number)
            amounts.setdefault(_clean_cell(row, "total_amount"), row.line_number)
            if len(dates) > MAX_DATES:
                raise Refused(
                    f"its ts column holds over {MAX_DATES:,} different dates, such as {_clean_cell(row, 'ts')} on line "
                    f"{row.line_number}; write times as 2025-12-31 23:59:59"
                )
        numbers = DECIMAL_MARK.settle(amounts, self.decimal_mark)
        signs = {sign[0].replace("USD", "$").replace("US$", "$") for sign in map(CURRENCY.search, numbers) if sign}
        if len(signs) > 1:
            raise Refused(f"its amounts are in several currencies ({', '.join(sorted(signs))}); export them in one")
        return DATE_ORDER.settle(dates, self.date_order), numbers


def _clean_cell(row: Row, column: str) -> str:
    """A cell with plain digits and single spaces; empty if it is too long to be a date or an amount."""
    text = row.cells.get(column, "")
    return " ".join(unicodedata.normalize("NFKC", text).split()) if len(text) <= MAX_VALUE_LENGTH else ""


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


def _column_name(cell: str) -> str:
    return re.sub(r"[\W_]+", "_", cell.lower()).strip("_")


def _find_header(lines: list[str]) -> Header:
    index, separator, cells = likeliest_header(lines, REQUIRED, _column_name)
    names = list(map(_column_name, cells))
    lacking = [name for name in REQUIRED if name not in names]
    if len(lacking) == len(REQUIRED):
        raise Refused(
            f"none of its first {HEADER_WITHIN_LINES} lines is a header with {', '.join(REQUIRED)}; "
            "save it as CSV in UTF-8, with that header"
        )
    if lacking:
        raise Refused(f"its header on line {index + 1} lacks {', '.join(lacking)}; export that too")
    if twice := [name for name in COLUMNS if names.count(name) > 1]:
        raise Refused(f"its header on line {index + 1} has {twice[0]} twice; remove one of the columns")
    return Header(index, separator, names, {name: names.index(name) for name in COLUMNS if name in names})


def _rows(lines: list[str], header: Header) -> Iterator[Row]:
    """Each non-blank row, numbered by its first line."""
    for index, line in enumerate(lines[: header.line_index + 1]):
        if line.strip():
            yield Row(index + 1, line, filler="title or header")
    start = header.line_index + 1
    while start < len(lines):
        offset, rest = start, map(lines.__getitem__, range(start, len(lines)))
        reader = csv.reader(rest, delimiter=header.separator, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                end = offset + reader.line_num
                if end - start > 1 and _swallows_rows(cells, header):
                    raise csv.Error
                line = "".join(lines[start:end])
                if line.strip():
                    yield _row(start + 1, line, cells, header)
                start = end
        except csv.Error:
            # Restart on the next line, so that a stray quote loses only one row.
            problem = f"a quote is not closed, or a cell is over {csv.field_size_limit():,} characters"
            yield Row(start + 1, lines[start].rstrip("\r\n"), problem)
            start += 1


def _swallows_rows(cells: list[str], header: Header) -> bool:
    """Detects an unclosed quote: a cell may have line breaks, but not a whole row's worth of separators as well."""
    separators = sum(cell.count(header.separator) for cell in cells if "\n" in cell or "\r" in cell)
    return separators >= len(header.names) - 1


def _row(line_number: int, line: str, cells: list[str], header: Header) -> Row:
    row = Row(line_number, line.rstrip("\r\n"))
    cells = [cell.strip() for cell in cells]
    first, width, at = next(filter(None, cells), None), len(header.names), header.positions
    if first is None:
        row.filler = "empty row"
    elif TOTALS.fullmatch(first) and not any(cells[at["utm_medium"] : at["utm_medium"] + 1]):
        row.filler = "totals row"
    elif not first[0].isdigit() and list(map(_column_name, cells)) == header.names:
        row.filler = "title or header"
    elif len(cells) > width and (any(cells[width:]) or _amount_is_split(cells, header)):
        row.problem = "more cells than the header has; a value that holds the separator needs quotes"
    elif len(cells) <= at["total_amount"] and line == row.line and _is_truncated_record(cells, header):
        raise Refused(f"it stops in the middle of line {line_number}, so it is truncated or still being written")
    elif len(cells) <= max(at["ts"], at["utm_source"], at["utm_campaign"], at["utm_medium"]):
        row.problem = "fewer cells than the header has"
    else:
        # Some programs leave out the empty cells at the end of a row.
        cells += [""] * (width - len(cells))
        row.cells = {name: "" if cells[index] in NULLS else cells[index] for name, index in at.items()}
    return row


def _amount_is_split(cells: list[str], header: Header) -> bool:
    index = header.positions["total_amount"]
    return header.separator == "," and bool(SPLIT_AMOUNT.fullmatch(",".join(cells[index : index + 2])))


def _is_truncated_record(cells: list[str], header: Header) -> bool:
    """Distinguishes a truncated record from a note under the table."""
    return any(cell[:1].isdigit() for cell in cells[: header.positions["ts"] + 1])
