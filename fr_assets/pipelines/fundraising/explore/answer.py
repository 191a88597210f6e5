"""The rows of the page's two tables."""

from datetime import date, datetime, time

from fr_assets.pipelines.fundraising.activity.tables import BANNER_ACTIVITY
from fr_assets.pipelines.fundraising.explore import form, queries
from fr_assets.pipelines.fundraising.explore.question import Question
from fr_assets.pipelines.fundraising.explore.vocabulary import STEPS
from fr_assets.resources.errors import UsageError
from fr_assets.resources.minutes import MINUTES_IN_DAY, sums_of
from fr_assets.resources.table import Days
from fr_assets.text.moments import DAY, MINUTE
from fr_assets.web.coverage import days_with_data
from fr_assets.web.page import View, total
from fr_assets.web.reader import Row

MOST_VALUES = 1000
# A day by minute in six lines fits. More would take a browser seconds to draw.
MOST_POINTS = 10_000
OTHERS = "(all others)"
SUMS = ("amount", "base", "earlier_amount", "earlier_base")


def totals(view: View) -> list[Row]:
    question, found = view.once(form.question), view.once(_largest)
    whole, ordered = total(found, "amount"), sorted(found, key=lambda row: (not row["text_1"], -(row["base"] or 0)))
    return [
        _names(question, row) | _figures(question, row) | {"share": _ratio(row["amount"], whole)} for row in ordered
    ]


def overall(view: View) -> Row:
    return _figures(view.once(form.question), {name: total(view.once(_largest), name) for name in SUMS})


def over_time(view: View) -> list[Row]:
    """A row for each step and line, also where nothing happened, up to the newest data."""
    question, step, found = view.once(form.question), form.step(view), view.once(_largest)
    if not step or not found:
        return []
    lines = found[: question.lines]
    names: dict[int | None, Row] = {number: _names(question, row) for number, row in enumerate(lines)}
    if len(found) > len(lines):
        names[None] = _names(question, {"text_1": None, "text_2": None})
    _refuse_too_many_points(question, step, len(names))
    sums = {(row["period"], row["line"]): row for row in queries.over_time(view.reader, question, step, lines)}
    newest, nothing = view.once(newest_minute), dict.fromkeys(SUMS)
    return [
        {"time": period.date() if STEPS[step] >= DAY else period}
        | name
        | _figures(question, sums.get((period, line), nothing), is_loaded=period <= newest)
        for period in question.periods(step)
        if period <= newest or question.shift
        for line, name in names.items()
    ]


def newest_minute(view: View) -> datetime:
    """The last minute with any activity. The ledger knows it, which spares opening a busy day's files."""
    home = view.reader.home
    day = max(days_with_data(home, [BANNER_ACTIVITY]), default=date.min)
    pieces = home.ledger.pieces(BANNER_ACTIVITY, Days(day, day))
    minutes = (minute for piece in pieces for minute, _, _ in sums_of(BANNER_ACTIVITY, piece) or ())
    return datetime.combine(day, time()) + MINUTE * max(minutes, default=MINUTES_IN_DAY - 1)


def _largest(view: View) -> list[Row]:
    return queries.totals(view.reader, view.once(form.question), MOST_VALUES)


def _refuse_too_many_points(question: Question, step: str, lines: int) -> None:
    if (points := -((question.start - question.stop) // STEPS[step]) * lines) > MOST_POINTS:
        raise UsageError(
            f"By {step}, this view has about {points:,} points, and the most is {MOST_POINTS:,}. "
            f"Choose a longer step of time{', fewer lines' if lines > 1 else ''} or a shorter period."
        )


def _names(question: Question, row: Row) -> Row:
    """The value of each split, and one `name` for the charts."""
    values = {each: row[f"text_{number}"] or OTHERS for number, each in enumerate(question.splits, 1)}
    labels = [each.format(value) for each, value in values.items()]
    name = OTHERS if row["text_1"] is None else " · ".join(labels) or "All"
    return {each.name: value for each, value in values.items()} | {"name": name}


def _figures(question: Question, sums: Row, is_loaded: bool = True) -> Row:
    now, earlier = (
        _ratio(sums[f"{when}amount"], sums[f"{when}base"])
        if question.measure.base
        else _tidy(sums[f"{when}amount"] or 0)
        for when in ("", "earlier_")
    )
    now = now if is_loaded else None
    difference = None if now is None or earlier is None else _tidy(now - earlier)
    change = None if difference is None else _ratio(difference, earlier)
    return {question.measure.name: now, "earlier": earlier, "difference": difference, "change": change}


def _ratio(part: float | None, whole: float | None) -> float | None:
    return round((part or 0) / whole, 6) if whole else None


def _tidy(number: float) -> float:
    """Without the last digits of a sum, which depend on the order of adding, and without `.0`."""
    rounded = round(number, 6)
    return int(rounded) if rounded == int(rounded) else rounded
