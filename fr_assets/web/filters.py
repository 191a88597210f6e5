"""Turns a URL's query parameters into a filtered view of the lake, and the form controls that show them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta

from fr_assets.catalog.catalog import Catalog
from fr_assets.home import Home
from fr_assets.resources.errors import UsageError
from fr_assets.text.formats import moment
from fr_assets.text.moments import DAY, parse_moment
from fr_assets.web.coverage import days_with_data
from fr_assets.web.page import Choice, Identifier, Page, View
from fr_assets.web.reader import Span, reading

# Well above the 255 characters that a name can have.
LONGEST_VALUE = 1000


@dataclass(frozen=True)
class Control:
    name: str
    label: str
    kind: str  # select, links, date or number
    value: str
    options: Mapping[str, str] = field(default_factory=dict)
    resets: str = ""
    # Of a date that also takes a time of day: the time, and its step in seconds.
    time: str = ""
    step: int = 0


@contextmanager
def open_view(
    home: Home, catalog: Catalog, page: Page, given: Mapping[str, str]
) -> Iterator[tuple[View, list[Control]]]:
    for name, value in given.items():
        if len(value) > LONGEST_VALUE:
            raise UsageError(f"The value of “{name[:50]}” is longer than {LONGEST_VALUE:,} characters.")
    first, last = _period(home, page, given)
    step = page.period.step if page.period else DAY
    with reading(home, page.tables, Span.between(first, last, step)) as reader:
        view = View(reader, catalog)
        controls = [
            (
                _apply_choice(view, each, value)
                if isinstance(each, Choice)
                else _apply_identifier(view, each, value.strip())
            )
            for each in page.filters
            for value in [given.get(each.name, "")]
        ]
        if page.period:
            view.values.update({"from": first, "to": last})
            controls += [_date_control(name, view.values[name], step) for name in ("from", "to")]
        yield view, controls


def _period(home: Home, page: Page, given: Mapping[str, str]) -> tuple[date | None, date | None]:
    if not page.period:
        return None, None
    step = page.period.step
    first, last = _moment(given, "from", step), _moment(given, "to", step)
    span = Span.between(first, last, step)
    if first and last and span.first > span.last:
        raise UsageError(f"“from” ({moment(first)}) is after “to” ({moment(last)}).")
    if page.period.latest and not (first and last) and (days := days_with_data(home, page.tables)):
        end = span.days.last if last else max(days[-1], span.days.first)
        first = first or next((day for day in days if 0 <= (end - day).days < page.period.latest), end)
        last = last or end
    return first, last


def _moment(given: Mapping[str, str], name: str, step: timedelta) -> date | None:
    """The form sends the time of day in a field of its own."""
    text = f"{given.get(name, '')} {given.get(f'{name}_time', '')}".strip()
    try:
        return parse_moment(text, step, end=name == "to") if text else None
    except ValueError:
        or_time = ", or a day and a time such as 2025-12-02 14:00" if step < DAY else ""
        raise UsageError(f"“{name}” must be a day such as 2025-12-02{or_time}, not “{text}”.") from None


def _date_control(name: str, value: date | datetime | None, step: timedelta) -> Control:
    day, _, time = (moment(value) if value else "").partition(" ")
    return Control(name, name.title(), "date", day, time=time, step=step.seconds)


def _apply_choice(view: View, choice: Choice, wanted: str) -> Control:
    options = dict(choice.options(view))
    value = next((each for each in options if each.lower() == wanted.lower()), wanted)
    if value and value not in options:
        if choice.closed and options:
            raise UsageError(f"“{choice.name}” must be one of {', '.join(list(options)[:20])}, not “{value}”.")
        options[value] = value
    if choice.everything:
        options = {"": choice.everything} | options
    value = value or next(iter(options), "")
    view.values[choice.name] = value or None
    if value:
        view.reader.cut(choice.days(view).get(value, view.reader.days))
        view.reader.narrow(choice.name, value)
    kind = "links" if choice.links else "select"
    return Control(choice.name, choice.label, kind, value, options, " ".join(choice.resets))


def _apply_identifier(view: View, identifier: Identifier, text: str) -> Control:
    if text and not (text.isdecimal() and 0 < int(text) <= identifier.largest):
        raise UsageError(f"“{identifier.name}” must be a whole number from 1 to {identifier.largest:,}, not “{text}”.")
    value = view.values[identifier.name] = int(text) if text else identifier.default(view)
    return Control(identifier.name, identifier.label, "number", str(value or ""))
