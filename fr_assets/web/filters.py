"""Turns a URL's query parameters into a filtered view of the lake, and the form controls that show them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date

from fr_assets.catalog.catalog import Catalog
from fr_assets.home import Home
from fr_assets.resources.errors import UsageError
from fr_assets.resources.table import Days
from fr_assets.web.coverage import days_with_data
from fr_assets.web.page import Choice, Identifier, Page, View
from fr_assets.web.reader import reading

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


@contextmanager
def open_view(
    home: Home, catalog: Catalog, page: Page, given: Mapping[str, str]
) -> Iterator[tuple[View, list[Control]]]:
    for name, value in given.items():
        if len(value) > LONGEST_VALUE:
            raise UsageError(f"The value of “{name[:50]}” is longer than {LONGEST_VALUE:,} characters.")
    first, last = _period(home, page, given)
    with reading(home, page.tables, Days(first or date.min, last or date.max)) as reader:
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
            controls += [Control(name, name.title(), "date", str(view.values[name] or "")) for name in ("from", "to")]
        yield view, controls


def _period(home: Home, page: Page, given: Mapping[str, str]) -> tuple[date | None, date | None]:
    if not page.period:
        return None, None
    first, last = _day(given, "from"), _day(given, "to")
    if first and last and first > last:
        raise UsageError(f"“from” ({first}) is after “to” ({last}).")
    if page.period.latest and not (first and last) and (days := days_with_data(home, page.tables)):
        last = last or max(days[-1], first or date.min)
        first = first or next((day for day in days if 0 <= (last - day).days < page.period.latest), last)
    return first, last


def _day(given: Mapping[str, str], name: str) -> date | None:
    text = given.get(name, "").strip()
    try:
        return date.fromisoformat(text.replace("/", "-")) if text else None
    except ValueError:
        raise UsageError(f"“{name}” must be a day such as 2025-12-02, not “{text}”.") from None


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
