"""The page's filters, and the question that their values ask."""

from dataclasses import replace
from datetime import date, datetime, time, timedelta

from fr_assets.pipelines.fundraising.explore import queries
from fr_assets.pipelines.fundraising.explore.question import Filter, Question
from fr_assets.pipelines.fundraising.explore.vocabulary import (
    DIMENSIONS,
    MEASURES,
    SHIFTS,
    STEPS,
    Dimension,
    of_attribute,
)
from fr_assets.resources.errors import UsageError
from fr_assets.text.moments import DAY
from fr_assets.web.page import Choice, Facets, View
from fr_assets.web.reader import Row

FIRST_TIME, LAST_TIME = datetime(2000, 1, 1), datetime(2100, 1, 1)
# Unless one is chosen, the finest step is taken that gives no more periods than this.
USUAL_PERIODS = 200
WHOLE, PREVIOUS = "none", "previous"


def question(view: View) -> Question:
    filters = [_filter(view, name) for name, selection in view.selections.items() if selection.narrows]
    return replace(view.once(_unfiltered), filters=filters)


def step(view: View) -> str | None:
    """A key of `STEPS`, or None for the whole period at once."""
    asked, chosen = view.once(_unfiltered), view.values["every"]
    fitting = (name for name, length in STEPS.items() if asked.stop - asked.start <= USUAL_PERIODS * length)
    return None if chosen == WHOLE else chosen or next(fitting, "month")


def _unfiltered(view: View) -> Question:
    values, (start, stop) = view.values, _period(view)
    splits = tuple(view.once(_dimensions)[name] for name in dict.fromkeys([values["split"], values["then"]]) if name)
    shift = _shift(values["compare"], stop - start)
    return Question(MEASURES[values["measure"]], start, stop, splits, int(values["lines"]), (), shift)


def _filter(view: View, name: str) -> Filter:
    """The values that were looked up for its list also tell what the column holds for each."""
    selection, column = view.selections[name], view.once(_dimensions)[name].column
    kept: list[object] = []
    dropped: list[object] = []
    for row in view.once(_values, name):
        (dropped if selection.matches(row["value"]) == selection.excluded else kept).extend(row["spellings"])
    return Filter(column, kept, excluded=False) if len(kept) < len(dropped) else Filter(column, dropped, excluded=True)


def _period(view: View) -> tuple[datetime, datetime]:
    span = view.reader.span
    # Its ends are open only while nothing is loaded.
    if not (view.values["from"] and view.values["to"]):
        today = datetime.combine(date.today(), time())
        return today, today + DAY
    if span.first < FIRST_TIME or span.last >= LAST_TIME:
        raise UsageError("“from” and “to” must be days of this century.")
    return span.first, span.last + timedelta.resolution


def _shift(name: str | None, length: timedelta) -> timedelta | None:
    if name != PREVIOUS:
        return SHIFTS[name][1] if name else None
    # A long period goes back by whole days, so that like times of day are compared.
    return length + -length % DAY if length > DAY else length


def _dimensions(view: View) -> dict[str, Dimension]:
    rows = view.reader.rows("SELECT DISTINCT attribute FROM banner_attributes ORDER BY 1")
    return DIMENSIONS | {each.name: each for each in (of_attribute(row["attribute"]) for row in rows)}


def _labels(view: View) -> dict[str, str]:
    return {name: each.label for name, each in view.once(_dimensions).items()}


def _values(view: View, name: str) -> list[Row]:
    return queries.values(view.reader, view.once(_unfiltered), view.once(_dimensions)[name])


def _options(view: View, name: str) -> dict[str, str]:
    return {row["value"]: view.once(_dimensions)[name].format(row["value"]) for row in view.once(_values, name)}


def _fixed(name: str, label: str, options: dict[str, str], everything: str | None = None) -> Choice:
    return Choice(name, label, lambda view: options, everything, closed=True)


FILTERS = (
    _fixed("measure", "Measure", {name: each.label for name, each in MEASURES.items()}),
    _fixed("every", "Split by time", {name: name.title() for name in STEPS} | {WHOLE: "Not at all"}, "Automatic"),
    Choice("split", "Split by", _labels, "Nothing", closed=True),
    Choice("then", "Then by", _labels, "Nothing", closed=True),
    _fixed("lines", "Lines", {str(number): f"Top {number}" for number in (5, 9, 25, 100)}),
    _fixed(
        "compare",
        "Compare with",
        {PREVIOUS: "The period before"} | {name: label for name, (label, _) in SHIFTS.items()},
        "Nothing",
    ),
)
FACETS = Facets(_labels, _options)
