"""The declaration of a page. Its HTML, its downloads, its links and its static copy all come from this."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

from fr_assets.catalog import Catalog
from fr_assets.reports import formats
from fr_assets.reports.reader import Reader, Row
from fr_assets.web.charts import Drawing
from resources.sql import Sql
from resources.table import Days, Table

Result = TypeVar("Result")
Rows = Sql | Callable[["View"], list[Row]]
Tone = Literal["good", "bad", "warning", "plain"]


@dataclass(frozen=True)
class View:
    """One request for a page. `values` are its filters', and the parameters of its SQL."""

    reader: Reader
    catalog: Catalog
    values: dict[str, Any] = field(default_factory=dict)
    _results: dict[object, Any] = field(default_factory=dict)

    def once(self, compute: Callable[["View"], Result]) -> Result:
        """For what several parts of a page need."""
        if compute not in self._results:
            self._results[compute] = compute(self)
        result: Result = self._results[compute]
        return result

    def rows(self, source: Rows) -> list[Row]:
        if not isinstance(source, Sql):
            return self.once(source)
        if source not in self._results:
            self._results[source] = self.reader.rows(source.text, self.values)
        rows: list[Row] = self._results[source]
        return rows


@dataclass(frozen=True)
class Field:
    """A column. The download has it under `name`, unformatted; only declared columns leave the server."""

    name: str
    label: str
    format: Callable[[Any], str] = str
    # A share from 0 to 1, drawn as a bar too.
    bar: bool = False
    tones: Mapping[str, Tone] = field(default_factory=dict)
    # The address that a cell leads to, if any.
    link: Callable[[View, Row], str | None] = lambda view, row: None

    @property
    def numeric(self) -> bool:
        return self.format in formats.OF_NUMBERS

    def text(self, row: Row) -> str:
        return formats.MISSING if row[self.name] in (None, "") else self.format(row[self.name])


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    rows: Rows
    fields: Sequence[Field]
    charts: Sequence[Drawing] = ()
    note: str = ""
    if_empty: str = "Nothing for this selection."
    # Shares a line with its neighbour, on a wide screen.
    half: bool = False
    # The table is behind a click, since the chart says it better.
    folded: bool = False
    # The download has all.
    rows_shown: int = 12


@dataclass(frozen=True)
class Figure:
    label: str
    value: str
    detail: str = ""


@dataclass(frozen=True)
class Notice:
    text: str
    tone: Tone = "warning"
    detail: str = ""
    # The page's answer, set large.
    leading: bool = False


@dataclass(frozen=True)
class Choice:
    """A filter with a list of values. It narrows each of the page's tables that has a column of its name."""

    name: str
    label: str
    # Each value with its label.
    options: Callable[[View], Mapping[str, str]]
    # What no value means. Without it, the first option is the default.
    everything: str | None = "All"
    # Filters whose values make no sense once this one changes.
    resets: Sequence[str] = ()
    # Shown as a link for each value, and so also part of the static site.
    links: bool = False
    # Any other value is a mistake, and not merely without data.
    closed: bool = False
    # The days outside which a value has no rows, so that the rest of the page reads no others.
    days: Callable[[View], Mapping[str, Days]] = lambda view: {}


@dataclass(frozen=True)
class Identifier:
    """A filter that takes a positive whole number."""

    name: str
    label: str
    largest: int
    default: Callable[[View], int | None]


@dataclass(frozen=True)
class Period:
    """The filters `from` and `to`. Left out, they give so many of the latest days with data, or all."""

    latest: int | None = None


@dataclass(frozen=True)
class Page:
    name: str
    title: str
    about: str
    # All that it may read. The files that would fill an empty page are found from these.
    tables: Sequence[Table]
    sections: Sequence[Section]
    headline: Callable[[View], Sequence[Figure | Notice]]
    filters: Sequence[Choice | Identifier] = ()
    period: Period | None = None
    # Pages of one group share an entry in the menu.
    group: str | None = None


def as_options(values: Sequence[str]) -> dict[str, str]:
    return {value: value for value in values}


def values_of(table: Table, column: str, label: Callable[[str], str] = str) -> Callable[[View], dict[str, str]]:
    """The options of a filter: what a column holds, given the filters before it."""
    query = (
        f"SELECT min(value) AS value FROM (SELECT DISTINCT {column} AS value FROM {table.name}) "
        "WHERE value <> '' GROUP BY lower(value)"
    )

    def options(view: View) -> dict[str, str]:
        labels = {row["value"]: label(row["value"]) for row in view.reader.rows(query)}
        return dict(sorted(labels.items(), key=lambda option: option[1].lower()))

    return options


def total(rows: Sequence[Row], column: str) -> Any:
    return sum(row[column] or 0 for row in rows)
