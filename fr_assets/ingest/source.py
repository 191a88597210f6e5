"""The declaration of a kind of raw file: its names, its reader and its rules."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property

from fr_assets.ingest.lines import Reader
from fr_assets.ingest.raw_file import Refused
from resources import duck
from resources.sql import Sql, fingerprint, parameters_used, sql_beside
from resources.table import Column, Table

MACROS = sql_beside(__file__)("macros")
MAX_NAME_LENGTH = 128

# The columns by which an event leads back to its line.
FILENAME = Column("filename", "VARCHAR", "The raw file, without its compression suffix.")
LINE_NUMBER = Column("line_number", "BIGINT", "The line of that file, counted from 1.")


@dataclass(frozen=True)
class NameFacts:
    stamp: datetime | None = None
    sample_rate: int | None = None


@dataclass(frozen=True)
class Exemption:
    """The private rows that retention leaves: those in which a column has one of these values, in any letter case."""

    column: str
    values: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Source:
    """`docs/adding-a-source.md` walks through one."""

    name: str
    description: str
    # Matches a whole name, without its compression suffix. The groups `stamp` and `rate` are optional.
    pattern: str
    example: str
    reader: Reader
    # A chain of queries. The first reads `lines`: the reader's columns, `origin`, `filename`, `stamp` and
    # `sample_rate`. The last gives one row a line: `origin`, the reasons `invalid` and `ignored` (or NULL),
    # `event_id` (or NULL), and whatever the outputs need.
    sql: tuple[Sql, ...]
    # Each table gets its columns from the lines that are kept, or from a query that reads them as `kept`.
    outputs: Mapping[Table, Sql | None]
    parameters: Mapping[str, object] = field(default_factory=dict)
    # Reasons for ignoring a line that still leave it in the outputs.
    kept_reasons: tuple[str, ...] = ()
    # Names that were meant for this source but cannot be used, each pattern with the cause.
    near_misses: Mapping[str, str] = field(default_factory=dict)
    max_rate: int = 1_000_000
    # How often a file is due, if a gap means lost data.
    slot: timedelta | None = None
    # Runs on the cursor before the SQL, to give it macros or functions of its own.
    prepare: Callable[[duck.Connection], object] = lambda _: None
    # Whatever else the result depends on, such as the text of those macros.
    other_rules: object = None
    exemption: Exemption | None = None

    @property
    def key(self) -> str:
        return f"raw/{self.name}"

    @cached_property
    def query(self) -> str:
        *first, last = self.sql
        chain = "WITH " + ",\n".join(f"{each.name} AS (\n{each.text}\n)" for each in first) if first else ""
        return f"{chain}\nFROM (\n{last.text}\n)"

    @cached_property
    def rules(self) -> str:
        logic = [each.logic for each in (MACROS, *self.sql, *self.outputs.values()) if each]
        parameters = parameters_used(" ".join(logic), self.parameters)
        layouts = [table.layout for table in self.outputs]
        return fingerprint(logic, parameters, layouts, self.pattern, self.reader, self.kept_reasons, self.other_rules)

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile(self.pattern)

    def read_name(self, filename: str) -> NameFacts | None:
        """What a name says, or None if it is not this source's. Raises `Refused` if it is, and is unusable."""
        match = self._pattern.fullmatch(filename)
        if not match:
            return None
        if len(filename) > MAX_NAME_LENGTH or not filename.isprintable():
            raise Refused(f"its name must be at most {MAX_NAME_LENGTH} printable characters")
        groups = match.groupdict()
        rate = int(groups["rate"]) if groups.get("rate") else None
        if rate is not None and not 1 <= rate <= self.max_rate:
            raise Refused(f"the sample rate in its name is {rate}, and must be from 1 to {self.max_rate:,}")
        return NameFacts(_read_stamp(groups["stamp"]) if groups.get("stamp") else None, rate)

    def refuse_near_miss(self, filename: str) -> None:
        for pattern, cause in self.near_misses.items():
            if re.fullmatch(pattern, filename):
                raise Refused(f"{cause}; expected a name like {self.example}")


def _read_stamp(text: str) -> datetime:
    """Year, month and day, with or without the time of day, however they are separated."""
    digits = re.sub(r"\D", "", text)
    try:
        stamp = datetime.fromisoformat(f"{digits[:8]}T{digits[8:] or '00'}")
    except ValueError:
        stamp = None
    if not stamp or not 2000 <= stamp.year < 2100:
        raise Refused(f"the time in its name, {text}, is not a date of this century")
    return stamp
