"""Readers turn a raw file into numbered lines. The one here is for logs, which have one record a line."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Protocol

import pyarrow as pa

from fr_assets.ingest.raw_file import RawFile, Refused, filename_of, is_from_feed
from fr_assets.ingest.stand_ins import STAND_IN, read_stand_in

MAX_LINE_BYTES = 1 << 20
# How much of a line that is too long or too deep goes to `rejected_lines`.
KEPT_CHARACTERS = 1000
# What a line costs beyond its bytes, so that a file of tiny lines meets the limit on expansion sooner.
LINE_OVERHEAD_BYTES = 64
INSPECTED_LINES = 10_000
# The `problem` of a half-written last line of a rotated log, which is ignored and not invalid.
UNFINISHED = "its line is not finished yet"

# `problem` is the reason for which the reader itself found a line invalid.
LINES = pa.schema({"line_number": pa.int64(), "line": pa.string(), "problem": pa.string()})


class Reader(Protocol):
    """Must be a frozen dataclass. Its `repr` is in the source's fingerprint: a new name has all files read again."""

    # `LINES`, and any further columns.
    schema: ClassVar[pa.Schema]

    def batches(self, raw: RawFile) -> Iterator[pa.RecordBatch]:
        """Every line that is not blank, numbered as an editor shows it. Raises `Refused` for the whole file."""

    def query(self) -> str:
        """Selects the batches, as `raw_lines`, with any columns and problems that DuckDB is to add."""


@dataclass(frozen=True)
class TextLines:
    """The reader of plain text. It gives each line that is not blank as `line`, for the SQL to split."""

    schema: ClassVar[pa.Schema] = LINES
    # No line of up to this many bytes has a `problem`, which spares a call for each ordinary line.
    harmless_bytes: ClassVar[int] = MAX_LINE_BYTES
    # Whether a last line that `looks_cut` is only left out, and does not get its file refused.
    waits_for_cut_line: ClassVar[bool] = False

    # A subclass that can tell a wrong or cut file by its lines overrides the next three methods.

    def inspect(self, first_lines: list[str]) -> None:
        """Raises `Refused` if the first lines show a file of the wrong kind."""

    def looks_cut(self, line: str) -> bool:
        """Whether a last line that has no line end stops in the middle of a record."""
        return False

    def problem(self, line: bytes) -> str | None:
        return "line is over 1 MB" if len(line) > MAX_LINE_BYTES else None

    def query(self) -> str:
        return "FROM raw_lines"

    def batches(self, raw: RawFile) -> Iterator[pa.RecordBatch]:
        for block in _blocks(raw):
            first_number = raw.lines + 1
            text = block.decode("utf-8-sig" if first_number == 1 else "utf-8", errors="replace")
            lines = _split(text.replace("\r\n", "\n") if "\r" in text else text)
            # A compressed file that passes its checksum is whole. But a rotated log must read as it did when plain.
            may_be_cut = self.waits_for_cut_line or not raw.is_compressed
            is_cut = bool(len(lines)) and not text.endswith("\n") and may_be_cut and self._ends_cut(lines)
            if is_cut and not self.waits_for_cut_line:
                number = first_number + len(lines) - 1
                raise Refused(f"it stops in the middle of line {number}, so it is truncated or still being written")
            raw.count_against_limit(len(lines) * LINE_OVERHEAD_BYTES)
            # In a feed, a wrong record is one rejected line, even if it comes first.
            if first_number == 1 and not is_from_feed(filename_of(str(raw.path))):
                self.inspect(lines[:INSPECTED_LINES].to_pylist())
            yield self._batch(lines, first_number, is_cut)
            raw.lines += len(lines)

    def _ends_cut(self, lines: pa.StringArray) -> bool:
        last = lines[-1].as_py()
        return bool(last.strip()) and not self.problem(last.encode()) and self.looks_cut(last)

    def _batch(self, lines: pa.StringArray, first_number: int, is_cut: bool) -> pa.RecordBatch:
        import pyarrow.compute as pc

        numbers, problems = pa.arange(first_number, first_number + len(lines)), pa.nulls(len(lines), pa.string())
        sizes = pc.binary_length(lines)
        if (pc.max(sizes).as_py() or 0) > self.harmless_bytes:
            contents = lines.cast(pa.binary()).to_pylist()
            found = [self.problem(line) if len(line) > self.harmless_bytes else None for line in contents]
            if any(found):
                problems = pa.array(found, pa.string())
        blank = pc.or_(pc.equal(sizes, 0), pc.utf8_is_space(lines))
        if problems.null_count < len(lines):
            lines = pc.if_else(problems.is_valid(), pc.utf8_slice_codeunits(lines, 0, KEPT_CHARACTERS), lines)
        if pc.starts_with(lines, STAND_IN).true_count:
            records, reasons = zip(*map(read_stand_in, lines.to_pylist()), strict=True)
            lines, problems = pa.array(records, pa.string()), pc.coalesce(problems, pa.array(reasons, pa.string()))
        if is_cut:
            problems = pa.concat_arrays([problems[:-1], pa.array([UNFINISHED])])
        batch = pa.record_batch([numbers, lines, problems], schema=LINES)
        return batch.filter(pc.invert(blank)) if blank.true_count else batch


@dataclass(frozen=True)
class RotatedLines(TextLines):
    """The reader of a log that a server appends to, and that rotation renames. See `rotation.py`."""

    waits_for_cut_line: ClassVar[bool] = True
    # Its format, for the refusal of a file that has none that is known.
    expected: ClassVar[str]

    def first_record(self, lines: Sequence[str]) -> tuple[int, str] | None:
        """The index of the first line that is a record of this format, and its day as YYYYMMDD."""
        raise NotImplementedError


def _split(text: str) -> pa.StringArray:
    """As `str.split` at line feeds, but several times faster for making no object of each line."""
    import pyarrow.compute as pc

    lines = pc.split_pattern(pa.array([text]), "\n").values
    return lines[:-1] if text.endswith("\n") else lines


def _blocks(raw: RawFile) -> Iterator[bytes]:
    """Whole lines, a few megabytes at a time. Of an overlong line, just enough stays to show that it is one."""
    while block := raw.read():
        if not block.endswith(b"\n"):
            rest = raw.readline(2 * MAX_LINE_BYTES)
            block += rest
            if len(rest) == 2 * MAX_LINE_BYTES and not rest.endswith(b"\n"):
                while rest and not rest.endswith(b"\n"):
                    rest = raw.readline(MAX_LINE_BYTES)
                block += b"\n"
        yield block
