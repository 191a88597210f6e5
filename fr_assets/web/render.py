"""Pages as HTML, and their sections as CSV. All addresses are relative, so that any sub-path works."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from urllib.parse import urlencode

import jinja2

from fr_assets.catalog.catalog import Catalog
from fr_assets.home import Home
from fr_assets.resources.errors import StoreError, UsageError
from fr_assets.text.spreadsheet import csv_text
from fr_assets.web.coverage import days_with_data, sources_of
from fr_assets.web.filters import FormError, Query, open_view, unknown_filters
from fr_assets.web.page import Figure, Identifier, Notice, Page, Section
from fr_assets.web.reader import Row
from fr_assets.web.tables import MOST_ROWS, chosen_order, listing

STATIC = Path(__file__).with_name("static")
TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("fr_assets.web"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


class Addresses:
    """The addresses of pages and downloads on the live server."""

    live = True

    def page(self, name: str, values: Mapping[str, object]) -> str:
        query = urlencode({key: _in_address(value) for key, value in values.items() if value}, doseq=True, safe=":")
        return f"{name}?{query}" if query else name

    def download(self, page: str, section: str, values: Mapping[str, object]) -> str:
        return self.page(f"{page}/{section}.csv", values)


@dataclass(frozen=True)
class Renderer:
    home: Home
    catalog: Catalog
    pages: Sequence[Page]
    addresses: Addresses

    def _pages_that_apply(self) -> list[Page]:
        try:
            return [page for page in self.pages if page.applies(self.home)]
        except StoreError:  # the page that reports it needs a menu too
            return list(self.pages)

    def html(self, page: Page, given: Query) -> str:
        with open_view(self.home, self.catalog, page, given) as (view, controls):
            listings = [listing(view, section) for section in page.sections_in(view)]
            filled = any(each.rows for each in listings)
            headline = page.headline(view) if filled else []
            unknown = unknown_filters(page, view, given)
        ignored = [Notice(f"Part of this address was not applied. {unknown}", "bad")] if unknown else []
        return TEMPLATES.get_template("page.html").render(
            **self.frame(page),
            view=view,
            controls=controls,
            mistake=None,
            figures=[each for each in headline if isinstance(each, Figure)],
            notices=[*ignored, *view.notices, *(each for each in headline if isinstance(each, Notice))],
            listings=listings if filled else [],
            loaded=filled or bool(days_with_data(self.home, page.tables)),
            sources=[] if filled else sources_of(self.catalog, page.tables),
            chart_data=chart_data,
            most_rows=MOST_ROWS,
        )

    def form(self, page: Page, error: FormError) -> str:
        """The page with the mistake and the form, and no figures."""
        return TEMPLATES.get_template("page.html").render(
            **self.frame(page),
            view=error.view,
            controls=error.controls,
            mistake=str(error),
            listings=[],
            loaded=True,
            notices=[each.hint for each in page.filters if isinstance(each, Identifier) and each.hint],
        )

    def csv(self, page: Page, section: Section, given: Query) -> str:
        import pandas as pd

        with open_view(self.home, self.catalog, page, given) as (view, _):
            # A file has no place to say that it is not filtered as asked.
            if unknown := unknown_filters(page, view, given):
                raise UsageError(unknown)
            if view.unmatched:
                raise UsageError(" ".join([*view.unmatched, "Correct the filter, or take that value out of it."]))
            if not (fitting := [each for each in page.sections_in(view) if each.name == section.name]):
                raise UsageError(f"This view has no table {section.name}.")
            section, rows = fitting[0], view.rows(fitting[0].rows)
        if order := chosen_order(section, view.given):
            rows = order.apply(rows)
        names = [field.name for field in section.fields]
        # The mark tells spreadsheets that this is UTF-8.
        return "\ufeff" + csv_text(pd.DataFrame([[row[n] for n in names] for row in rows], columns=names, dtype=object))

    def frame(self, page: Page | None = None) -> dict[str, object]:
        """What the template around every page needs."""
        menu: dict[str, Page] = {}
        for each in (pages := self._pages_that_apply()):
            menu.setdefault(each.group or each.title, each)
        links = {label: path for hooks in self.catalog.hooks for label, path in hooks.menu_links.items()}
        return {
            "page": page,
            "menu": menu,
            "links": links if self.addresses.live else {},
            "current_link": None,
            "siblings": [each for each in pages if page and page.group and each.group == page.group],
            "addresses": self.addresses,
            "root": "",
        }


def _in_address(value: object) -> object:
    return value.isoformat(timespec="minutes") if isinstance(value, datetime) else value


def chart_data(section: Section, rows: list[Row]) -> str:
    needed = max(drawing.most or len(rows) for drawing in section.charts)
    names = [*(field.name for field in section.fields), *section.chart_columns]
    records = [
        {name: row[name] for name in names}
        | {"position": position, "tip": {field.label: field.text(row) for field in section.fields}}
        for position, row in enumerate(rows[:needed])
    ]
    return json.dumps(records, default=_for_browsers, separators=(",", ":"))


def _for_browsers(value: date | Decimal) -> str | float:
    """A time without a zone would be taken as local."""
    if isinstance(value, Decimal):
        return float(value)
    return value.isoformat() + ("Z" if isinstance(value, datetime) else "")
