"""The declaration of a kind of raw file: its names, its reader and its rules."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, timedelta
from functools import cached_property
from pathlib import Path

from fr_assets.ingest.extract import Extract
from fr_assets.ingest.lines import Reader, RotatedLines, TextLines
from fr_assets.ingest.raw_file import FEED_NAME, Refused, is_from_feed
from fr_assets.resources import duck
from fr_assets.resources.sql import Sql, chained, fingerprint, parameters_used, sql_beside
from fr_assets.resources.table import INTERNAL, Column, Grain, Table

MACROS = sql_beside(__file__)("macros")
MAX_NAME_LENGTH = 128
# Prefix on the rules fingerprint of a file whose rows are stored for all outputs but one that was switched off.
PARTLY = "partly under "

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


@dataclass(frozen=True)
class Identifier:
    """A kind of id of people, which can be forgotten or expire. It is in every source's column of this name."""

    column: str
    # Columns of free text that may quote an id.
    mentioned_in: tuple[str, ...] = ()
    # The column within each of whose values distinct ids are counted.
    counted_within: str | None = None
    retention_days: int | None = None

    def last_expired_day(self) -> date:
        days = self.retention_days
        return date.min if days is None else datetime.now(UTC).date() - timedelta(days=days)


@dataclass(frozen=True)
class Switch:
    """A parameter that leaves one output empty while it is off, and changes no other. It is no part of the rules."""

    parameter: str
    output: Table
    is_on: bool


@dataclass(frozen=True, eq=False)
class Source:
    """A kind of raw file. Finding, hashing, refusing, replacing and retracting its files come with it.

    - `pattern`: a regular expression for a whole file name, without its compression suffix. It may have the groups
      `stamp`, the file's date or time, and `rate`, its sample rate.
    - `example`: a name that fits it.
    - `reader`: `TextLines`, `JsonLines`, `DelimitedColumns` or `ParquetColumns`.
    - `sql`: a chain of queries, of which each can read the earlier ones by their file names. The first reads `lines`:
      the reader's columns, `origin`, `filename`, `stamp` and `sample_rate`. The last gives one row for each line:
      `origin`, the reasons `invalid` and `ignored` (or NULL), an `event_id` (or NULL), and what the outputs need.
    - `outputs`: each table with None, to take its columns from the lines that are kept, or with a query that reads
      those lines as `kept` and passes on their column `file`.
    - `parameters`: the values of the queries' `$names`. `$clock` is the time of loading.
    - `slot`: how often a file is due, if a gap means lost data. A live feed that falls silent is reported.
    - `line_by_line`: True if the SQL judges each line by itself, and no output adds lines up. Of a plain file that
      grows, only the new lines are then parsed. It takes `TextLines` or `JsonLines`.
    """

    name: str
    description: str
    pattern: str
    example: str
    reader: Reader
    sql: Sequence[Sql]
    outputs: Mapping[Table, Sql | None]
    parameters: Mapping[str, object] = field(default_factory=dict)
    # Reasons for ignoring a line that still leave it in the outputs.
    kept_reasons: tuple[str, ...] = field(default=(), metadata=INTERNAL)
    # Patterns of names that were meant for this source but cannot be used, each with the cause.
    near_misses: Mapping[str, str] = field(default_factory=dict, metadata=INTERNAL)
    # A pattern of names that anybody's files may have. It gets only those that no source wants, not even to refuse.
    fallback_pattern: str | None = field(default=None, metadata=INTERNAL)
    max_rate: int = field(default=1_000_000, metadata=INTERNAL)
    slot: timedelta | None = None
    # Runs on the cursor before the SQL, to give it macros or functions of its own.
    prepare: Callable[[duck.Connection], object] = field(default=lambda _: None, metadata=INTERNAL)
    # Whatever else the result depends on, such as the text of those macros.
    other_rules: object = field(default=None, metadata=INTERNAL)
    exemption: Exemption | None = field(default=None, metadata=INTERNAL)
    line_by_line: bool = False
    # True where tests show that `line_by_line` changes no row, so that it need not be in the fingerprint.
    is_proven_by_line: bool = field(default=False, metadata=INTERNAL)
    # How the names of a feed's files start, if not with the source's name.
    feed_prefix: str | None = field(default=None, metadata=INTERNAL)
    # True if its lines mean something only as a whole file, such as a dump's, so that no feed can bring them.
    is_whole_files: bool = field(default=False, metadata=INTERNAL)
    # True if the tables that are made from its outputs count a record once, however many files have it.
    allows_overlap: bool = field(default=False, metadata=INTERNAL)
    # The kind of id that its raw files may hold.
    identifier: Identifier | None = field(default=None, metadata=INTERNAL)
    switch: Switch | None = field(default=None, metadata=INTERNAL)
    extracts: tuple[Extract, ...] = field(default=(), metadata=INTERNAL)

    def with_extracts(self, declared: Sequence[Extract]) -> "Source":
        """With those that name it, and their tables among its outputs."""
        if not (extracts := tuple(each for each in declared if self.name in each.sources)):
            return self
        identifier = self.identifier or next((each.identifier for each in extracts if each.identifier), None)
        outputs = {**self.outputs, **{each.table: None for each in extracts}}
        return replace(self, extracts=extracts, outputs=outputs, identifier=identifier)

    @property
    def rule_files(self) -> list[Path]:
        extracted = (sql for each in self.extracts for sql in each.sql)
        return [each.path for each in (*self.sql, *self.outputs.values(), *extracted) if each]

    @property
    def is_rotated(self) -> bool:
        """True if its files are known by their first lines. Its `pattern` is then only that of their usual names."""
        return isinstance(self.reader, RotatedLines)

    @property
    def key(self) -> str:
        return f"raw/{self.name}"

    @property
    def start_of_feed_names(self) -> str:
        return f"{self.feed_prefix or self.name}@"

    @property
    def can_be_fed(self) -> bool:
        return isinstance(self.reader, TextLines) and not self.is_whole_files and not self.is_rotated

    @cached_property
    def query(self) -> str:
        return chained(self.sql)

    @cached_property
    def rules(self) -> str:
        logic = [each.logic for each in (MACROS, *self.sql, *self.outputs.values()) if each]
        parameters = parameters_used(" ".join(logic), self.parameters)
        if self.switch:
            parameters.pop(self.switch.parameter)
        layouts = [table.layout for table in self.outputs]
        rules = (logic, parameters, layouts, self.pattern, self.reader, self.kept_reasons, self.other_rules)
        # Taking back a wrong `line_by_line` must have the files read again.
        by_line = ["line by line"] if self.line_by_line and not self.is_proven_by_line else []
        return fingerprint(*rules, *by_line, *(each.rules for each in self.extracts))

    @property
    def switched_off(self) -> Table | None:
        return self.switch.output if self.switch and not self.switch.is_on else None

    @property
    def rules_to_record(self) -> str:
        """What the record of a file says once it is up to date."""
        return PARTLY + self.rules if self.switched_off else self.rules

    @cached_property
    def has_dated_lines(self) -> bool:
        """True if events take their time from their lines, so that two files with equal content are the same log."""
        uses_stamp = any(
            re.search(r"(?i)\bstamp\b", each.logic) for each in (*self.sql, *self.outputs.values()) if each
        )
        return not uses_stamp and next(iter(self.outputs)).resolution is not Grain.WHOLE

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile(self.pattern)

    def read_name(self, filename: str) -> NameFacts | None:
        """What a name says, or None if it is not this source's. Raises `Refused` if it is, and is unusable."""
        if self.is_rotated:
            return None
        if is_from_feed(filename):
            is_own = self.can_be_fed and filename.startswith(self.start_of_feed_names)
            match = FEED_NAME.fullmatch(filename) if is_own else None
        else:
            match = self._pattern.fullmatch(filename)
        return self._facts_of(filename, match) if match else None

    def read_unwanted_name(self, filename: str) -> NameFacts | None:
        """As `read_name`, by the `fallback_pattern`."""
        match = re.fullmatch(self.fallback_pattern, filename) if self.fallback_pattern else None
        return self._facts_of(filename, match) if match else None

    def has_usual_name(self, filename: str) -> bool:
        return bool(self._pattern.fullmatch(filename))

    def _facts_of(self, filename: str, match: re.Match[str]) -> NameFacts:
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
