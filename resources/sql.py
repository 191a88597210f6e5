"""SQL files, their bound parameters, and the fingerprints that say when rules have changed."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import xxhash

# Block comments nest, which a regular expression can follow only to a fixed depth.
_BLOCK_COMMENT = r"/\*(?:(?!/\*|\*/).|" * 8 + "(?!)" + r")*\*/" * 8
# Comments are matched too, so that a quote inside one opens nothing.
_COMMENT_OR_QUOTED = re.compile(
    rf"""
    --[^\n]* | {_BLOCK_COMMENT}
    | (?P<quoted>
        '[^']*' | "[^"]*"  # a doubled quote reads as two neighbours
        | (?<![\w$]) [eE]'(?:[^'\\]|\\.|'')*'
        | (?<![\w$]) (?P<tag>\$(?:[^\W\d]\w*)?\$) .*? (?P=tag)
    )
    """,
    re.VERBOSE | re.DOTALL,
)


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
        return " ".join(_without_comment_lines(self.text).split())


def _without_comment_lines(query: str) -> str:
    """For comparing, not for running: white space inside quotes is encoded, so that it cannot pass for layout."""
    encoded = _COMMENT_OR_QUOTED.sub(lambda found: _encode_spaces(found[0]) if found["quoted"] else found[0], query)
    return re.sub(r"(?m)^\s*--.*$", "", encoded)


def _encode_spaces(quoted: str) -> str:
    # A single space stays, as in the fingerprints that users have stored.
    return re.sub(r"\s{2,}|[^\S ]", lambda found: f"\0{found[0].encode().hex()}\0", quoted)


def sql_beside(module_file: str) -> Callable[[str], Sql]:
    """`sql = sql_beside(__file__)` makes `sql("daily")` stand for the file `sql/daily.sql` beside the module."""
    folder = Path(module_file).parent / "sql"
    return lambda name: Sql(folder / f"{name}.sql")


def chained(queries: Sequence[Sql]) -> str:
    """The last query, which can read each of the others by its name."""
    *first, last = queries
    chain = "WITH " + ",\n".join(f"{each.name} AS (\n{each.text}\n)" for each in first) if first else ""
    return f"{chain}\nFROM (\n{last.text}\n)"


def parameters_used(query: str, parameters: Mapping[str, object]) -> dict[str, object]:
    """The parameters that a query names, since engines refuse spare ones."""
    named = set(re.findall(r"\$(\w+)", _without_comment_lines(query)))
    return {name: value for name, value in parameters.items() if name in named}


def quote_name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def quote_text(text: object) -> str:
    """A string literal, for the few places where DuckDB binds no parameter."""
    return "'" + str(text).replace("'", "''") + "'"


def quote_any_text(text: object) -> str:
    """As `quote_text`, but an expression if the text has a NUL, which would end the statement."""
    parts = [quote_text(part) for part in str(text).split("\0")]
    return parts[0] if len(parts) == 1 else f"({' || chr(0) || '.join(parts)})"


def fingerprint(*parts: object) -> str:
    """A short hash of plain values, whose `repr` must be the same in every process (so no sets)."""
    return xxhash.xxh3_128_hexdigest(repr(parts).encode())
