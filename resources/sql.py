"""SQL files, their bound parameters, and the fingerprints that say when rules have changed."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import xxhash


@dataclass(frozen=True)
class Sql:
    """One SQL file, in DuckDB's dialect, with `$name` parameters."""

    path: Path

    @property
    def name(self) -> str:
        """What later files of a chain call this one's rows: `fields.json.sql` and `fields.tsv.sql` are `fields`."""
        return self.path.name.partition(".")[0]

    @cached_property
    def text(self) -> str:
        return self.path.read_text(encoding="utf-8")

    @cached_property
    def logic(self) -> str:
        """The text without comment lines and layout, so that rewording a comment makes nothing stale."""
        return " ".join(re.sub(r"(?m)^\s*--.*$", "", self.text).split())


def sql_beside(module_file: str) -> Callable[[str], Sql]:
    """`sql = sql_beside(__file__)` makes `sql("daily")` stand for the file `sql/daily.sql` beside the module."""
    folder = Path(module_file).parent / "sql"
    return lambda name: Sql(folder / f"{name}.sql")


def parameters_used(query: str, parameters: Mapping[str, object]) -> dict[str, object]:
    """The parameters that a query names, since engines refuse spare ones."""
    named = set(re.findall(r"\$(\w+)", re.sub(r"(?m)^\s*--.*$", "", query)))
    return {name: value for name, value in parameters.items() if name in named}


def quote_name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def quote_text(text: object) -> str:
    """A string literal, for the few places where DuckDB binds no parameter."""
    return "'" + str(text).replace("'", "''") + "'"


def fingerprint(*parts: object) -> str:
    """A short hash of plain values, whose `repr` must be the same in every process (so no sets)."""
    return xxhash.xxh3_128_hexdigest(repr(parts).encode())
