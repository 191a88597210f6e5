"""Editor: one editor's metrics, from the store that the API reads."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import date, timedelta

from fr_assets.pipelines.editors import metrics
from fr_assets.pipelines.editors.tables import EDITS_PER_EDITOR, VIEWS_DAILY
from fr_assets.resources.sql import sql_beside
from fr_assets.text import formats
from fr_assets.text.formats import compact, count, moment, plural
from fr_assets.web import charts
from fr_assets.web.coverage import days_with_data
from fr_assets.web.page import Field, Figure, Identifier, Page, Period, Section, View, total
from fr_assets.web.reader import Row

MOST_ACTIVE = sql_beside(__file__)("most_active_editor")
DAY = Field("day", "Day", moment)


def most_active(view: View) -> int | None:
    """The most active editor of the last two months with edits, so that years of history need not be read."""
    months = [day for day in days_with_data(view.reader.home, [EDITS_PER_EDITOR]) if day <= view.reader.days.last]
    rows = view.reader.rows(MOST_ACTIVE.text, {"since": min(months[-2:], default=date.max)})
    return int(rows[0]["user_central_id"]) if rows else None


def every_day(counts: dict[date, int], name: str) -> list[Row]:
    length = (max(counts) - min(counts)).days + 1 if counts else 0
    first = min(counts, default=date.min)
    return [{"day": day, name: counts.get(day, 0)} for day in (first + timedelta(n) for n in range(length))]


def edits(view: View) -> list[Row]:
    editor, reader = view.values["id"], view.reader
    return every_day(metrics.edits(reader.serving(), editor, reader.days), "edit_count") if editor else []


def views(view: View) -> list[Row]:
    """A day without a row may be one whose pageviews are not loaded, so it does not count as zero."""
    editor, reader = view.values["id"], view.reader
    found = metrics.views(reader.serving(), editor, reader.days) if editor else {}
    return [{"day": day, "view_count": view_count} for day, view_count in found.items()]


def top_pages(view: View) -> list[Row]:
    editor, reader = view.values["id"], view.reader
    pages = metrics.top_pages(reader.serving(), editor, reader.days) if editor else []
    return [asdict(page) for page in sorted(pages, key=lambda page: page.month, reverse=True)]


def headline(view: View) -> Sequence[Figure]:
    days = [row["day"] for row in view.rows(edits) if row["edit_count"]]
    streak, viewed = metrics.longest_streak(days), view.rows(views)
    when = formats.span(streak.start, streak.end) if streak.start and streak.end else ""
    return [
        Figure("Edits", compact(total(view.rows(edits), "edit_count")), f"by editor {view.values['id']}"),
        Figure("Days edited", count(len(days)), formats.span(days[0], days[-1]) if days else ""),
        Figure("Longest streak", plural(streak.days, "day"), when),
        Figure("Views", compact(total(viewed, "view_count")), f"over {plural(len(viewed), 'day')}"),
    ]


NO_VIEWS = "No views. They come from daily dumps, such as pageviews-20251202-user.bz2."

EDITOR = Page(
    "editor",
    "Editor",
    "One editor's work, and how often it is read. Without an id, it shows the most active editor of late.",
    tables=(EDITS_PER_EDITOR, VIEWS_DAILY),
    period=Period(),
    filters=(Identifier("id", "Central user id", metrics.MAX_EDITOR_ID, most_active),),
    headline=headline,
    sections=(
        Section(
            "edits",
            "Edits by day",
            edits,
            (DAY, Field("edit_count", "Edits", count)),
            [charts.over_time("day", "edit_count")],
            folded=True,
            rows_shown=100,
        ),
        Section(
            "views",
            "Views over time",
            views,
            (DAY, Field("view_count", "Views", count)),
            [charts.over_time("day", "view_count", colour=charts.TEAL, height=300)],
            note="Of every page that the editor had edited by that day.",
            if_empty=NO_VIEWS,
            half=True,
            folded=True,
            rows_shown=100,
        ),
        Section(
            "top-pages",
            "Top pages",
            top_pages,
            (
                Field("month", "Month", formats.month),
                Field("wiki_id", "Wiki"),
                Field("page_id", "Page id", names_row=True),
                Field("rank", "Rank", count),
                Field("view_count", "Views", count),
            ),
            note="The most viewed in each whole month, the latest month first.",
            if_empty=NO_VIEWS,
            half=True,
            rows_shown=10,
        ),
    ),
)
