"""Turns a URL's query parameters into a filtered view of the lake, and the form controls that show them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date, timedelta

from fr_assets.catalog.catalog import Catalog
from fr_assets.home import Home
from fr_assets.resources.errors import UsageError
from fr_assets.resources.table import Days
from fr_assets.text import formats
from fr_assets.text.formats import moment
from fr_assets.text.moments import DAY, parse_moment
from fr_assets.text.sentences import listed
from fr_assets.web.coverage import days_with_data
from fr_assets.web.facets import ADD, FacetControl, apply_facets
from fr_assets.web.page import Choice, Identifier, Notice, Page, View
from fr_assets.web.reader import Span, reading
from fr_assets.web.tables import TABLE_PARAMETERS, check_table_parameters

# Well above the 255 characters that a name can have.
LONGEST_VALUE = 1000
ENDS = ("from", "to")

# An address's parameters, each with its value or values.
Query = Mapping[str, str | Sequence[str]]


@dataclass(frozen=True)
class Control:
    name: str
    label: str
    kind: str  # select, links, date, number or text
    value: str
    options: Mapping[str, str] = field(default_factory=dict)
    resets: str = ""
    # Of a date that also takes a time of day: the time, and its step in seconds.
    time: str = ""
    step: int = 0


class FormError(UsageError):
    """A wrong value, with what is needed to show the form again as it was filled in."""

    def __init__(self, message: str, view: View, controls: Sequence[Control | FacetControl]) -> None:
        super().__init__(message)
        self.view, self.controls = view, controls


@contextmanager
def open_view(
    home: Home, catalog: Catalog, page: Page, query: Query
) -> Iterator[tuple[View, list[Control | FacetControl]]]:
    """Goes on after a wrong value, so that the `FormError` has the whole form."""
    lists = _as_lists(query)
    mistakes = [
        f"The value of “{name[:50]}” is longer than {LONGEST_VALUE:,} characters."
        for name, values in lists.items()
        if max(map(len, values)) > LONGEST_VALUE
    ]
    lists = {name: values for name, values in lists.items() if max(map(len, values)) <= LONGEST_VALUE}
    # Two values for one filter become one that matches nothing, rather than one of them being passed over.
    given = {name: ", ".join(lists[name]) for name in _parameters(page) if name in lists}
    step = page.period.step if page.period else DAY
    chosen = _chosen_period(given, step, mistakes)
    period = _with_defaults(home, page, *chosen)
    with reading(home, page.tables, Span.between(*period, step)) as reader:
        view = View(reader, catalog, given=given)
        controls: list[Control | FacetControl] = []
        for each in page.filters:
            if isinstance(each, Identifier):
                controls.append(_apply_identifier(view, each, mistakes))
                continue
            controls.append(_apply_choice(view, each, mistakes))
            if days := _days_of_choice(view, each, by_default=not any(chosen)):
                period = days.first, days.last
        if page.period:
            view.values.update(zip(ENDS, period, strict=True))
            controls += [_date_control(view, name, step) for name in ENDS]
        if page.facets:
            options = {"": "Choose\N{HORIZONTAL ELLIPSIS}", **page.facets.dimensions(view)}
            controls += [Control(ADD, "Add a filter", "select", "", options)]
            controls += apply_facets(view, page.facets, lists, mistakes)
        try:
            if mistakes:
                raise UsageError(" ".join(mistakes))
            check_table_parameters(page, view)
            yield view, controls
        except UsageError as error:
            raise FormError(str(error), view, controls) from None


def unknown_filters(page: Page, view: View, query: Query) -> str:
    """A sentence that names the parameters which the page does not take, if there are any."""
    unknown = [f"“{name[:50]}”" for name in _as_lists(query) if name not in (*_parameters(page), *view.given)]
    known = [each.name for each in page.filters] + list(ENDS if page.period else ())
    known += page.facets.dimensions(view) if page.facets else ()
    advice = f"Its filters are {', '.join(known)}." if known else "It has no filters."
    return f"This page has no filter {listed(unknown)}. {advice}" if unknown else ""


def _as_lists(query: Query) -> dict[str, list[str]]:
    """Without empty and repeated values."""
    lists = {name: [value] if isinstance(value, str) else value for name, value in query.items()}
    return {name: list(dict.fromkeys(filter(None, values))) for name, values in lists.items() if any(values)}


def _parameters(page: Page) -> list[str]:
    ends = [name + part for name in ENDS for part in ("", "_time") if page.period]
    return [*(each.name for each in page.filters), *ends, *TABLE_PARAMETERS, *([ADD] if page.facets else [])]


def _typed(given: Mapping[str, str], end: str) -> str:
    """The form sends the time of day in a field of its own."""
    return f"{given.get(end, '')} {given.get(f'{end}_time', '')}".strip()


def _chosen_period(given: Mapping[str, str], step: timedelta, mistakes: list[str]) -> tuple[date | None, date | None]:
    ends = {}
    for name in ENDS:
        try:
            ends[name] = parse_moment(text, step, end=name == "to") if (text := _typed(given, name)) else None
        except ValueError:
            or_time = ", or a day and a time such as 2025-12-02 14:00" if step < DAY else ""
            mistakes.append(f"“{name}” must be a day such as 2025-12-02{or_time}, not “{text}”.")
    first, last = ends.get("from"), ends.get("to")
    span = Span.between(first, last, step)
    if first and last and span.first > span.last:
        mistakes.append(f"“from” ({moment(first)}) is after “to” ({moment(last)}).")
        return None, None
    return first, last


def _with_defaults(home: Home, page: Page, first: date | None, last: date | None) -> tuple[date | None, date | None]:
    if page.period and page.period.latest and not (first and last) and (days := days_with_data(home, page.tables)):
        chosen = Span.between(first, last, page.period.step).days
        end = chosen.last if last else max(days[-1], chosen.first)
        first = first or next((day for day in days if 0 <= (end - day).days < page.period.latest), end)
        last = last or end
    return first, last


def _date_control(view: View, name: str, step: timedelta) -> Control:
    text = _typed(view.given, name)
    try:
        value = parse_moment(text, step, end=name == "to") if text else view.values[name]
    except ValueError:
        # A browser would empty a date field that holds no date.
        return Control(name, name.title(), "text", text)
    day, _, time = (moment(value) if value else "").partition(" ")
    return Control(name, name.title(), "date", day, time=time, step=step.seconds)


def _apply_choice(view: View, choice: Choice, mistakes: list[str]) -> Control:
    options, wanted = dict(choice.options(view)), view.given.get(choice.name, "")
    value = shown = next((each for each in options if each.lower() == wanted.lower()), wanted)
    if value and value not in options:
        if choice.closed and options:
            mistakes.append(f"“{choice.name}” must be one of {', '.join(list(options)[:20])}, not “{value}”.")
            value = ""
        else:
            view.notices.append(Notice(f"There is no {choice.name} “{value}” in this selection."))
        options[shown] = shown
    if choice.everything:
        options = {"": choice.everything} | options
    value = value or next(iter(options), "")
    view.values[choice.name] = value or None
    if value:
        view.reader.cut(choice.days(view).get(value, view.reader.days))
        view.reader.narrow(choice.name, value)
    kind = "links" if choice.links else "select"
    return Control(choice.name, choice.label, kind, shown or value, options, " ".join(choice.resets))


def _days_of_choice(view: View, choice: Choice, by_default: bool) -> Days | None:
    """Moves the default period to the chosen value's own days, and returns them. Chosen days stay."""
    value, now = view.values[choice.name], view.reader.days
    if not (own := value and choice.default_days(view).get(value)):
        return None
    if not by_default:
        if own.last < now.first or own.first > now.last:
            when = formats.span(own.first, own.last)
            view.notices.append(Notice(f"The {choice.name} “{value}” ran outside these days: {when}."))
        return None
    # A recent one is followed up to the newest data, so that it shows if it has stopped.
    days = Days(own.first, now.last if own.last in now else own.last)
    view.reader.cut(Span.between(days.first, days.last, DAY))
    return days


def _apply_identifier(view: View, identifier: Identifier, mistakes: list[str]) -> Control:
    name, text = identifier.name, view.given.get(identifier.name, "").strip()
    kind = "text" if identifier.look_up else "number"
    if identifier.hint:
        view.notices.append(identifier.hint)
    if text and identifier.look_up and not text.isdecimal():
        try:
            view.values[name] = identifier.look_up(view, text)
        except UsageError as error:
            mistakes.append(str(error))
            view.values[name] = None
        return Control(name, identifier.label, kind, text)
    if text and not (text.isdecimal() and 0 < int(text) <= identifier.largest):
        mistakes.append(f"“{name}” must be a whole number from 1 to {identifier.largest:,}, not “{text}”.")
        view.values[name] = None
        return Control(name, identifier.label, kind, text)
    value = view.values[name] = int(text) if text else identifier.default(view)
    return Control(name, identifier.label, kind, str(value or ""))
