"""Which rows of a section its table shows, and in which order.

`sort=SECTION.COLUMN` sorts a table, and `sort=-SECTION.COLUMN` the other way. `all=SECTION` lengthens it.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

from fr_assets.resources.errors import UsageError
from fr_assets.web.page import Field, Page, Section, View
from fr_assets.web.reader import Row

TABLE_PARAMETERS = ("sort", "all")
# More make a page slow to draw. Sorting and the download still cover all rows.
MOST_ROWS = 2000


@dataclass(frozen=True)
class Order:
    field: Field
    descending: bool

    def parameter(self, section: Section) -> str:
        return f"{'-' * self.descending}{section.name}.{self.field.name}"

    def positions(self, rows: list[Row]) -> list[int]:
        """Empty cells come last in both directions."""
        keys = {at: self._key(row) for at, row in enumerate(rows) if row[self.field.name] not in (None, "")}
        empty = [at for at in range(len(rows)) if at not in keys]
        return sorted(keys, key=keys.__getitem__, reverse=self.descending) + empty

    def apply(self, rows: list[Row]) -> list[Row]:
        return [rows[at] for at in self.positions(rows)]

    def _key(self, row: Row) -> tuple[bool, Any]:
        """Text sorts as it is shown, with B2 before B10."""
        if not isinstance(value := row[self.field.name], str):
            return False, value
        return True, re.sub(r"\d+", lambda digits: digits[0].zfill(20), self.field.text(row).casefold())


@dataclass(frozen=True)
class Listing:
    """A section as one request shows it. `rows` are in the section's own order, which its charts keep."""

    section: Section
    rows: list[Row]
    count: int
    order: Order | None
    most: int
    # The visitor has sorted or lengthened it.
    opened: bool

    @property
    def ordered(self) -> list[Row]:
        return self.order.apply(self.rows) if self.order else self.rows

    @property
    def name_field(self) -> Field:
        return next((field for field in self.section.fields if field.names_row), self.section.fields[0])

    def next_order(self, field: Field) -> Order:
        """What a click on a heading gives: at first the largest or newest, or text from A, and then the reverse."""
        if self.order and self.order.field is field:
            return Order(field, not self.order.descending)
        return Order(field, not any(isinstance(row[field.name], str) for row in self.rows))

    def both_orders(self, field: Field) -> dict[str, list[int]]:
        """For the static site, which has no server to sort: the positions of the rows in each direction."""
        rows = self.ordered
        return {"ascending": Order(field, False).positions(rows), "descending": Order(field, True).positions(rows)}


def listing(view: View, section: Section) -> Listing:
    order, whole = chosen_order(section, view.given), view.given.get("all") == section.name
    most = max(MOST_ROWS, section.rows_shown) if whole else section.rows_shown
    if section.first_rows and not order:
        rows, count = section.first_rows(view, most)
    else:
        rows = view.rows(section.rows)
        count = len(rows)
    return Listing(section, rows, count, order or _newest_first(section, rows), most, opened=bool(order) or whole)


def chosen_order(section: Section, given: Mapping[str, str]) -> Order | None:
    orders = (Order(field, descending) for field in section.fields for descending in (False, True))
    return next((order for order in orders if order.parameter(section) == given.get("sort")), None)


def check_table_parameters(page: Page, view: View) -> None:
    """A page's own filter may have one of these names, and then keeps it."""
    given = {name: value for name, value in view.given.items() if name not in [each.name for each in page.filters]}
    sections = page.sections_in(view)
    if "sort" in given and not any(chosen_order(section, given) for section in sections):
        raise UsageError(f"“sort” must name a table and a column of this page, not “{given['sort']}”.")
    if "all" in given and given["all"] not in [section.name for section in sections]:
        raise UsageError(f"“all” must name a table of this page, not “{given['all']}”.")


def _newest_first(section: Section, rows: list[Row]) -> Order | None:
    """The order of the numbers behind a chart over time."""
    times = [field for field in section.fields if rows and isinstance(rows[0][field.name], date)]
    return Order(times[0], descending=True) if times and section.folded else None
