"""The page: its tables and charts, which follow the question, and what it says above them."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from functools import partial

from fr_assets.pipelines.fundraising.activity.tables import BANNER_ACTIVITY
from fr_assets.pipelines.fundraising.attributes.tables import BANNER_ATTRIBUTES
from fr_assets.pipelines.fundraising.explore import answer, form
from fr_assets.pipelines.fundraising.explore.question import Question
from fr_assets.pipelines.fundraising.explore.rollups import ROLLUPS
from fr_assets.pipelines.fundraising.explore.vocabulary import Dimension
from fr_assets.text import formats
from fr_assets.text.moments import DAY, MINUTE
from fr_assets.text.sentences import listed
from fr_assets.web import charts
from fr_assets.web.coverage import days_with_data
from fr_assets.web.page import Field, Figure, Notice, Page, Period, Section, Selection, View
from fr_assets.web.reader import Row
from fr_assets.web.render import Addresses

LINES_DRAWN = 10
OVER_TIME = Section("over-time", "Over time", answer.over_time, (), folded=True, chart_columns=["name"])
TOTALS = Section("totals", "In all", answer.totals, (), rows_shown=25, chart_columns=["name"])


def layout(view: View) -> list[Section]:
    question, step = view.once(form.question), form.step(view)
    return [_over_time(question, step), _totals(question, charted=False)] if step else [_totals(question, charted=True)]


def _over_time(question: Question, step: str) -> Section:
    measure, earlier = question.measure, "earlier" if question.shift else None
    time = Field("time", step.title(), formats.month if step == "month" else formats.moment)
    notes = [measure.note]
    if earlier:
        notes.append("Dashed lines are the earlier period.")
    if question.splits and question.lines >= LINES_DRAWN:
        notes.append(f"The chart has the first {LINES_DRAWN} lines.")
    return replace(
        OVER_TIME,
        title=_title(question, step),
        fields=[time, *_split_fields(question), *_figure_fields(question)],
        charts=[charts.lines_against("time", measure.name, "name", earlier, bool(measure.base), LINES_DRAWN)],
        note=" ".join(notes),
    )


def _totals(question: Question, charted: bool) -> Section:
    measure = question.measure
    if not question.splits:
        fields = [Field("name", "Selection"), *_figure_fields(question)]
        return replace(TOTALS, title=f"{measure.label} in all", fields=fields, note=measure.note if charted else "")
    share = [] if measure.base else [Field("share", "Of the total", formats.percent, bar=True)]
    return replace(
        TOTALS,
        title=_title(question),
        fields=[*_split_fields(question), *_figure_fields(question), *share],
        charts=[charts.ranking("name", measure.name, measure.label)] if charted else [],
        note=f"{measure.note if charted else ''} Choose a value to filter by it.".strip(),
    )


def _title(question: Question, *steps: str) -> str:
    *first, last = [*steps, *(each.label.lower() for each in question.splits)]
    return f"{question.measure.label} by {', '.join(first)}{' and ' if first else ''}{last}"


def _split_fields(question: Question) -> list[Field]:
    return [Field(each.name, each.label, each.format, link=partial(_narrowed_to, each)) for each in question.splits]


def _figure_fields(question: Question) -> list[Field]:
    number = formats.percent if question.measure.base else formats.count
    compared = [
        Field("earlier", "Earlier", number),
        Field("change", "Change", formats.change),
        Field("difference", "Difference", number),
    ]
    return [Field(question.measure.name, question.measure.label, number), *(compared if question.shift else [])]


def _narrowed_to(dimension: Dimension, view: View, row: Row) -> str | None:
    if (value := row[dimension.name]) == answer.OTHERS:
        return None
    return Addresses().page(EXPLORE.name, view.values | Selection((value,)).parameters(dimension.name))


def headline(view: View) -> list[Figure | Notice]:
    question, overall = view.once(form.question), answer.overall(view)
    details = [_period(question, timedelta())]
    if question.shift:
        details += [_period(question, question.shift), "only part is loaded" if _is_cut_short(view) else "in all"]
    figures = zip(_figure_fields(question), details, strict=False)
    return [*(Figure(field.label, field.text(overall), detail) for field, detail in figures), *_gaps(view, question)]


def _period(question: Question, shift: timedelta) -> str:
    first, last = question.start - shift, question.stop - shift - MINUTE
    if f"{first:%H:%M} {last:%H:%M}" == "00:00 23:59":
        return formats.span(first.date(), last.date())
    return f"{formats.moment(first)} to {formats.moment(last)}"


def _is_cut_short(view: View) -> bool:
    return view.once(answer.newest_minute) + MINUTE < view.once(form.question).stop


def _gaps(view: View, question: Question) -> Iterator[Notice]:
    """Time that is not loaded would pass for a fall."""
    newest, loaded = view.once(answer.newest_minute), set(days_with_data(view.reader.home, [BANNER_ACTIVITY]))
    if _is_cut_short(view):
        text = f"Banner activity is loaded up to {formats.moment(newest)} UTC"
        if question.shift and newest >= question.start:
            # A day that is cut short must still go back by a day, and not by its hours so far.
            same = view.values | {"to": newest} | ({"compare": "day"} if question.shift == DAY else {})
            text += ", while the earlier period counts in full."
            yield Notice(text, detail="Compare both up to that time", link=Addresses().page(EXPLORE.name, same))
        else:
            yield Notice(f"{text}.", "plain")
    shifts = {"this period": timedelta()} | ({"the earlier period": question.shift} if question.shift else {})
    for name, shift in shifts.items():
        first, last = (question.start - shift).date(), min(question.stop - shift - MINUTE, newest).date()
        days = (first + DAY * number for number in range((last - first).days + 1))
        if empty := [day.isoformat() for day in days if day not in loaded]:
            yield Notice(f"In {name}, no banner activity at all is loaded for {listed(empty)}, which counts as zero.")


EXPLORE = Page(
    "explore",
    "Explore",
    "Any slice of banner activity: choose a measure, then split, filter and compare it.",
    tables=(*(each.table for each in ROLLUPS), BANNER_ATTRIBUTES),
    period=Period(latest=7, step=MINUTE),
    filters=form.FILTERS,
    facets=form.FACETS,
    headline=headline,
    sections=(OVER_TIME, TOTALS),
    layout=layout,
)
