"""The reader of JSON lines."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby
from typing import ClassVar

from fr_assets.ingest.lines import TextLines
from fr_assets.resources.sql import quote_name, quote_text

MAX_DEPTH = 1000
ALL_BUT_BRACKETS = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|[^"\[\]{}]+')


@dataclass(frozen=True)
class JsonLines(TextLines):
    """The reader of JSON lines. It gives each field as text, under its path: `meta.id`. Null and absent are NULL.

    - `fields`: the paths to read. An object or an array in one of them makes the line invalid.
    - `loose_fields`: paths that may hold anything. An object or an array comes as JSON text.
    """

    # Declared and never sniffed, since a sparse field may first show up late in a file.
    fields: tuple[str, ...]
    loose_fields: tuple[str, ...] = ()

    harmless_bytes: ClassVar[int] = MAX_DEPTH * 2

    def looks_cut(self, line: str) -> bool:
        try:
            json.loads(line)
        except (ValueError, RecursionError):
            return line.lstrip().startswith("{")
        return False

    def problem(self, line: bytes) -> str | None:
        if too_long := super().problem(line):
            return too_long
        if line.count(b"[") + line.count(b"{") <= MAX_DEPTH:
            return None
        depths = accumulate(1 if bracket in b"[{" else -1 for bracket in ALL_BUT_BRACKETS.sub(b"", line))
        return f"JSON is nested over {MAX_DEPTH} deep" if max(depths, default=0) > MAX_DEPTH else None

    def query(self) -> str:
        names = (*self.fields, *self.loose_fields)
        paths = [quote_text("$." + ".".join(f'"{part}"' for part in name.split("."))) for name in names]
        values = [f"_values[{position}]" for position in range(1, len(names) + 1)]
        not_text = [
            f"not_text({quote_text(name)}, {value}, line, {path})"
            for name, value, path in zip(self.fields, values, paths, strict=False)
        ]
        problems = ["problem", "CASE WHEN _values IS NULL THEN 'not a JSON object' END", *not_text]
        columns = _nested(sorted((name.split("."), value) for name, value in zip(names, values, strict=True)))
        return (
            f"SELECT * EXCLUDE (_values) REPLACE (coalesce({', '.join(problems)}) AS problem), "
            f"{', '.join(f'{value} AS {name}' for name, value in columns)} "
            f"FROM (SELECT *, json_values(line, [{', '.join(paths)}]) AS _values FROM raw_lines)"
        )


def _nested(fields: Sequence[tuple[list[str], str]]) -> list[tuple[str, str]]:
    """A name and an expression for each first part of the paths, with a struct where they go on."""
    columns = []
    for name, group in groupby(fields, key=lambda field: field[0][0]):
        inner = [(path[1:], value) for path, value in group]
        members = ", ".join(f"{key} := {value}" for key, value in _nested(inner)) if inner[0][0] else None
        columns.append((quote_name(name), f"struct_pack({members})" if members else inner[0][1]))
    return columns
