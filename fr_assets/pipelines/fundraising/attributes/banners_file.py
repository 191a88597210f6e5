"""The reader of `banners*.csv`: a column `banner`, and any others."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import pyarrow as pa

from fr_assets.ingest.header import HEADER_WITHIN_LINES, TOTALS, likeliest_header, plain_name
from fr_assets.ingest.lines import KEPT_CHARACTERS, LINES
from fr_assets.ingest.raw_file import RawFile, Refused

MAX_BYTES = 16 << 20
MAX_COLUMNS = 100
BANNER = "banner"


@dataclass(frozen=True)
class BannersFile:
    """Gives each row's `banner`, and its other cells that have a value as the map `attributes`."""

    schema: ClassVar[pa.Schema] = pa.schema(
        [*LINES, ("not_a_row", pa.string()), (BANNER, pa.string()), ("attributes", pa.map_(pa.string(), pa.string()))]
    )

    def query(self) -> str:
        return "FROM raw_lines"

    def batches(self, raw: RawFile) -> Iterator[pa.RecordBatch]:
        data = raw.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise Refused(f"it is over {MAX_BYTES >> 20} MB; split it into several files")
        lines = io.StringIO(data.decode("utf-8-sig", errors="replace"), newline="").readlines()
        yield pa.RecordBatch.from_pylist(list(_rows(lines)), schema=self.schema)


def _column_name(cell: str) -> str:
    name = plain_name(cell)
    return BANNER if name == "banner_name" else name


def _header(lines: list[str]) -> tuple[int, str, list[str]]:
    """Its index, its separator and its names."""
    index, separator, cells = likeliest_header(lines, [BANNER], _column_name)
    names = list(map(_column_name, cells))
    if BANNER not in names:
        raise Refused(
            f"none of its first {HEADER_WITHIN_LINES} lines is a header with a column named {BANNER}; "
            "save it as CSV in UTF-8, with that header"
        )
    counts = Counter(filter(None, names))
    if twice := [name for name, count in counts.items() if count > 1]:
        raise Refused(f"its header on line {index + 1} has {twice[0]} twice; rename one of the columns")
    if not 1 < len(counts) <= MAX_COLUMNS:
        raise Refused(f"its header on line {index + 1} must name {BANNER} and 1 to {MAX_COLUMNS - 1} attributes")
    if "\ufffd" in lines[index]:
        raise Refused(f"its header on line {index + 1} is not UTF-8; save it as CSV in UTF-8")
    return index, separator, names


def _rows(lines: list[str]) -> Iterator[dict[str, object]]:
    """Each row that is not blank, numbered by its first line. A cell may have line breaks."""
    index, separator, names = _header(lines)
    for number, line in enumerate(lines[:index], 1):
        if line.strip():
            yield {"line_number": number, "line": line[:KEPT_CHARACTERS], "not_a_row": "above the header"}
    reader, start = csv.reader(lines[index:], delimiter=separator, skipinitialspace=True, strict=True), index
    try:
        for cells in reader:
            end = index + reader.line_num
            if line := "".join(lines[start:end]).strip():
                yield {"line_number": start + 1, "line": line[:KEPT_CHARACTERS]} | _row(cells, names)
            start = end
    except csv.Error:
        raise Refused(f"the row on line {start + 1} has a stray quote, or one that is not closed") from None


def _row(cells: list[str], names: list[str]) -> dict[str, object]:
    cells = [" ".join(cell.split()) for cell in cells]
    if not any(cells):
        return {"not_a_row": "empty row"}
    if list(map(_column_name, cells)) == names:
        return {"not_a_row": "header"}
    # Some programs leave out the empty cells at the end of a row.
    values = {name: cell for name, cell in zip(names, cells, strict=False) if cell}
    if TOTALS.fullmatch(values.get(BANNER) or next(filter(None, cells))):
        return {"not_a_row": "totals row"}
    if "" in values or any(cells[len(names) :]):
        return {"problem": "a value has no heading; one that holds the separator needs quotes"}
    if any("\ufffd" in cell for cell in cells):
        return {"problem": "not UTF-8; save the file as CSV in UTF-8"}
    banner = values.pop(BANNER, None)
    return {BANNER: banner, "attributes": values} if values else {"not_a_row": "no attributes"}
