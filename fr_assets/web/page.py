"""The declaration of a page. Its HTML, its downloads, its links and its static copy all come from this."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from fr_assets.resources.sql import Sql
from fr_assets.resources.table import INTERNAL, Days, Table
from fr_assets.text import formats
from fr_assets.web.charts import Drawing
from fr_assets.web.reader import Reader, Row

if TYPE_CHECKING:
    from fr_assets.catalog.catalog import Catalog
    from fr_assets.home import Home

Result = TypeVar("Result")
Rows = Sql | Callable[["View"], list[Row]]
Tone = Literal["good", "bad", "warning", "plain"]


@dataclass(frozen=True)
class View:
    """One request for a page. `values` has its filters' values, and `rows(sql_or_function)` gives a section's rows."""

    reader: Reader
    catalog: "Catalog"
    values: dict[str, Any] = field(default_factory=dict)
    # The parameters in the address, without the defaults that `values` adds.
    given: dict[str, Any] = field(default_factory=dict, metadata=INTERNAL)
    # What the filters have to say about them.
    notices: list["Notice"] = field(default_factory=list, metadata=INTERNAL)
    # Those that name a value which matches nothing and yet leaves rows, so that the figures do not show the mistake.
    unmatched: list[str] = field(default_factory=list, metadata=INTERNAL)
    # What is chosen in each of the page's `facets` that is open.
    selections: dict[str, "Selection"] = field(default_factory=dict, metadata=INTERNAL)
    _results: dict[object, Any] = field(default_factory=dict)

    def once(self, compute: Callable[..., Result], *arguments: str) -> Result:
        """Computes a value once for each request, for several parts of a page."""
        if (compute, arguments) not in self._results:
            self._results[compute, arguments] = compute(self, *arguments)
        result: Result = self._results[compute, arguments]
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
    """A column of a section. Only declared columns leave the server; the download has them unformatted.

    - `format`: a function from a value to text, such as those in `formats`.
    - `bar`: the value is a share from 0 to 1, and is drawn as a bar too.
    - `tones`: `good`, `bad` or `warning` for each text that is to be coloured.
    - `link`: gives the address that a cell leads to, if any.
    """

    name: str
    label: str
    format: Callable[[Any], str] = str
    bar: bool = False
    tones: Mapping[str, Tone] = field(default_factory=dict)
    link: Callable[[View, Row], str | None] = lambda view, row: None
    # It stays in view while a wide table scrolls. By default the first column does.
    names_row: bool = field(default=False, metadata=INTERNAL)

    @property
    def numeric(self) -> bool:
        return self.format in formats.OF_NUMBERS

    def text(self, row: Row) -> str:
        return formats.MISSING if row[self.name] in (None, "") else self.format(row[self.name])


@dataclass(frozen=True)
class Section:
    """A table on a page, with its charts and its download, `/PAGE/NAME.csv`.

    - `rows`: a SQL file, or a function from the `View` to a list of dicts.
    - `half`: it shares a line with its neighbour, on a wide screen.
    - `folded`: the table is hidden behind a click, and the charts show.
    """

    name: str
    title: str
    rows: Rows
    fields: Sequence[Field]
    charts: Sequence[Drawing] = ()
    note: str = ""
    if_empty: str = "Nothing for this selection."
    half: bool = False
    folded: bool = False
    rows_shown: int = 12
    # For a long table without charts: gives as many rows as the page shows, and the number of all.
    first_rows: Callable[[View, int], tuple[list[Row], int]] | None = field(default=None, metadata=INTERNAL)
    # Columns beside the fields that only its charts get.
    chart_columns: Sequence[str] = field(default=(), metadata=INTERNAL)


@dataclass(frozen=True)
class Figure:
    """A number at the top of a page."""

    label: str
    value: str
    detail: str = ""


@dataclass(frozen=True)
class Notice:
    """A sentence at the top of a page. A `leading` one is the page's answer, and is set large."""

    text: str
    tone: Tone = "warning"
    detail: str = ""
    leading: bool = False
    # Where its detail leads.
    link: str = field(default="", metadata=INTERNAL)
    # What the operator can do about it. The static site leaves it out, since its visitors can do nothing.
    advice: str = field(default="", metadata=INTERNAL)


@dataclass(frozen=True)
class Choice:
    """A filter with a list of values. It narrows each table that has a column of its name, and is a `$name` of the SQL.

    - `options`: gives each value with its label; see `values_of`.
    - `everything`: the label for no value. With None, the first option is the default.
    - `resets`: the filters that are cleared when this one changes.
    - `links`: it is shown as a link for each value, and so is also part of the static site.
    - `closed`: any other value is an error, and not just one without data.
    """

    name: str
    label: str
    options: Callable[[View], Mapping[str, str]]
    everything: str | None = "All"
    resets: Sequence[str] = ()
    links: bool = False
    closed: bool = False
    # The days outside which a value has no rows, so that the rest of the page reads no others.
    days: Callable[[View], Mapping[str, Days]] = field(default=lambda view: {}, metadata=INTERNAL)
    # The days to show for a value when the visitor has chosen none, instead of the period's latest.
    default_days: Callable[[View], Mapping[str, Days]] = field(default=lambda view: {}, metadata=INTERNAL)


@dataclass(frozen=True)
class Identifier:
    """A filter that takes a positive whole number."""

    name: str
    label: str
    largest: int
    default: Callable[[View], int | None]
    # Gives the number for any other text, such as a name, or raises a `UsageError`.
    look_up: Callable[[View, str], int] | None = None
    # Says where to find one's number.
    hint: Notice | None = None


@dataclass(frozen=True)
class Facets:
    """Filters that the visitor adds. They narrow no table by themselves: the page applies `View.selections`.

    - `dimensions`: gives the name and label of each that can be added.
    - `options`: gives a dimension's values and their labels, the likeliest first. It is asked only for open filters.
    """

    dimensions: Callable[[View], Mapping[str, str]]
    options: Callable[[View, str], Mapping[str, str]]


@dataclass(frozen=True)
class Selection:
    """Some `values` of a dimension, and any that contain the text `part`, in any letter case."""

    values: tuple[str, ...] = ()
    part: str = ""
    excluded: bool = False

    @property
    def narrows(self) -> bool:
        return bool(self.values or self.part)

    def matches(self, value: str) -> bool:
        return value in self.values or bool(self.part and self.part.lower() in value.lower())

    def parameters(self, name: str) -> dict[str, object]:
        return {name: self.values, f"{name}_has": self.part, f"{name}_is": "not" * self.excluded}


@dataclass(frozen=True)
class Period:
    """The filters `from` and `to`. By default they cover the `latest` days up to the newest data, or all days.

    - `step`: with an hour or a minute, they also take a time of day, which cuts the tables that have times.
    """

    latest: int | None = None
    step: timedelta = timedelta(days=1)


@dataclass(frozen=True)
class Page:
    """A report page at `/NAME`. Its HTML, its downloads and its entry in the menu all come from this.

    - `tables`: all that its SQL may read, which sees them cut to the chosen days. None may be private.
    - `headline`: gives the figures and notices at the top.
    - `group`: pages of one group share an entry in the menu.
    - `public`: `fr-assets report` includes it in the static site.
    """

    name: str
    title: str
    about: str
    tables: Sequence[Table]
    sections: Sequence[Section]
    headline: Callable[[View], Sequence[Figure | Notice]] = lambda view: ()
    filters: Sequence[Choice | Identifier] = ()
    period: Period | None = None
    group: str | None = None
    public: bool = False
    facets: Facets | None = field(default=None, metadata=INTERNAL)
    # Where the filters decide the titles, fields or charts: gives some of the `sections`, made to fit.
    layout: Callable[[View], Sequence[Section]] | None = field(default=None, metadata=INTERNAL)
    # False in a home whose data it has no meaning for. It then leaves the menu and the static site.
    applies: Callable[["Home"], bool] = field(default=lambda home: True, metadata=INTERNAL)
    # The page that its address then leads to, if any.
    gives_way_to: str = field(default="", metadata=INTERNAL)

    def sections_in(self, view: View) -> Sequence[Section]:
        return view.once(self.layout) if self.layout else self.sections


def as_options(values: Sequence[str]) -> dict[str, str]:
    return {value: value for value in values}


def values_of(table: Table, column: str, label: Callable[[str], str] = str) -> Callable[[View], dict[str, str]]:
    """The `options` of a `Choice`: the values in a column, among the rows that the filters before it leave."""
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
