"""Readers turn a raw file into numbered lines. Those here are for logs, which have one record a line."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import ClassVar, Protocol

import pyarrow as pa

from fr_assets.ingest.raw_file import RawFile, Refused

MAX_LINE_BYTES = 1 << 20
MAX_JSON_DEPTH = 1000
# How much of a line that is too long or too deep goes to `rejected_lines`.
KEPT_CHARACTERS = 1000
# What a line costs beyond its bytes, so that a file of tiny lines meets the limit on expansion sooner.
LINE_OVERHEAD_BYTES = 64

TOO_LONG = "line is over 1 MB"
TOO_DEEP = f"JSON is nested over {MAX_JSON_DEPTH} deep"

# `problem` is the reason for which the reader itself found a line invalid.
LINES = pa.schema({"line_number": pa.int64(), "line": pa.string(), "problem": pa.string()})


class Reader(Protocol):
    """A frozen dataclass, since its `repr` is among the rules."""

    # `LINES`, and any further columns.
    schema: ClassVar[pa.Schema]

    def batches(self, raw: RawFile) -> Iterator[pa.RecordBatch]:
        """Every line that is not blank, numbered as an editor shows it. Raises `Refused` for the whole file."""


@dataclass(frozen=True)
class TextLines:
    """Lines that end in LF or CRLF. A source that can tell a wrong or cut file by its lines overrides the hooks."""

    schema: ClassVar[pa.Schema] = LINES
    # No line of fewer characters has a `problem`, which spares a call for each ordinary line.
    harmless_length: ClassVar[int] = MAX_LINE_BYTES // 4

    def inspect(self, first_lines: list[str]) -> None:
        """Raises `Refused` if the first few megabytes show a file of the wrong kind."""

    def looks_cut(self, line: str) -> bool:
        """Whether a last line that has no line end stops in the middle of a record."""
        return False

    def problem(self, line: str) -> str | None:
        return TOO_LONG if len(line.encode()) > MAX_LINE_BYTES else None

    def batches(self, raw: RawFile) -> Iterator[pa.RecordBatch]:
        first_number = 1
        for block in _blocks(raw):
            text = block.decode("utf-8-sig" if first_number == 1 else "utf-8", errors="replace")
            lines = (text.replace("\r\n", "\n") if "\r" in text else text).split("\n")
            if not lines[-1]:
                lines.pop()
            # A compressed file that passes its checksum is whole, whatever its last line.
            elif not raw.is_compressed and not self.problem(lines[-1]) and self.looks_cut(lines[-1]):
                number = first_number + len(lines) - 1
                raise Refused(f"it stops in the middle of line {number}, so it is truncated or still being written")
            raw.spend(len(lines) * LINE_OVERHEAD_BYTES)
            if first_number == 1:
                self.inspect(lines)
            yield self._batch(lines, first_number)
            first_number += len(lines)

    def _batch(self, lines: list[str], first_number: int) -> pa.RecordBatch:
        numbers = pa.arange(first_number, first_number + len(lines))
        if not all(lines) or any(map(str.isspace, lines)):
            filled = [index for index, line in enumerate(lines) if line and not line.isspace()]
            numbers, lines = numbers.take(pa.array(filled, pa.int64())), [lines[index] for index in filled]
        problems = pa.nulls(len(lines), pa.string())
        if max(map(len, lines), default=0) > self.harmless_length:
            found = [self.problem(line) if len(line) > self.harmless_length else None for line in lines]
            lines = [line[:KEPT_CHARACTERS] if problem else line for line, problem in zip(lines, found, strict=True)]
            problems = pa.array(found, pa.string())
        return pa.record_batch([numbers, pa.array(lines, pa.string()), problems], schema=LINES)


@dataclass(frozen=True)
class JsonLines(TextLines):
    harmless_length: ClassVar[int] = MAX_JSON_DEPTH * 2

    def looks_cut(self, line: str) -> bool:
        try:
            json.loads(line)
        except (ValueError, RecursionError):
            return line.lstrip().startswith("{")
        return False

    def problem(self, line: str) -> str | None:
        if len(line) > TextLines.harmless_length and (too_long := super().problem(line)):
            return too_long
        if line.count("[") + line.count("{") <= MAX_JSON_DEPTH:
            return None
        brackets = re.sub(r'"(?:[^"\\]++|\\.)*+"?|[^"\[\]{}]+', "", line)
        depths = accumulate(1 if bracket in "[{" else -1 for bracket in brackets)
        return TOO_DEEP if max(depths, default=0) > MAX_JSON_DEPTH else None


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
