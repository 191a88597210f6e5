"""Editor: one editor's metrics, from the store that the API reads."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace
from datetime import date, timedelta

from fr_assets.pipelines.editors import metrics, names
from fr_assets.pipelines.editors.settings import EditorsSettings
from fr_assets.pipelines.editors.tables import (
    EDITOR_NAMES,
    EDITS_PER_EDITOR,
    PAGE_TITLES,
    PAGEVIEWS,
    VIEWS_DAILY,
    WIKI_DOMAINS,
)
from fr_assets.resources.sql import sql_beside
from fr_assets.resources.table import Grain
from fr_assets.text import formats
from fr_assets.text.formats import count, moment, plural
from fr_assets.text.sentences import listed
from fr_assets.web import charts
from fr_assets.web.coverage import days_with_data
from fr_assets.web.page import Field, Figure, Identifier, Notice, Page, Period, Section, View, total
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
    domains = names.domains(view)
    return [
        asdict(page) | {"address": (domain := domains.get(page.wiki_id)) and f"https://{domain}/?curid={page.page_id}"}
        for page in sorted(pages, key=lambda page: page.month, reverse=True)
    ]


def top_pages_with_titles(view: View) -> list[Row]:
    rows = view.rows(top_pages)
    titles = names.titles(view, {row["page_id"] for row in rows})
    return [row | {"page_title": titles.get((row["wiki_id"], row["page_id"]))} for row in rows]


def unfinished_months(view: View) -> list[Notice]:
    loaded = Counter(map(Grain.MONTH.partition_of, days_with_data(view.reader.home, [PAGEVIEWS])))
    unfinished = [
        f"{formats.month(month)} ({loaded[month]} of {length} days)"
        for month in dict.fromkeys(row["month"] for row in view.rows(top_pages))
        if loaded[month] < (length := Grain.MONTH.last_day(month).day)
    ]
    return [Notice(f"Views and top pages are unfinished for {listed(unfinished)}.", "plain")] if unfinished else []


def headline(view: View) -> Sequence[Figure | Notice]:
    editor = view.values["id"]
    name = names.name_of(view, editor) if view.reader.home.settings.section(EditorsSettings).names else None
    days = [row["day"] for row in view.rows(edits) if row["edit_count"]]
    streak, viewed = metrics.longest_streak(days), view.rows(views)
    when = formats.span(streak.start, streak.end) if streak.start and streak.end else ""
    return [
        Figure(
            "Edits",
            count(total(view.rows(edits), "edit_count")),
            f"by {name}, editor {editor}" if name else f"by editor {editor}",
        ),
        Figure("Days edited", count(len(days)), formats.span(days[0], days[-1]) if days else ""),
        Figure("Longest streak", plural(streak.days, "day"), when),
        Figure("Views", count(total(viewed, "view_count")), f"over {plural(len(viewed), 'day')}" if viewed else ""),
        *unfinished_months(view),
    ]


NO_VIEWS = "No views of this editor's pages are known for these days. Not every wiki or day may be covered here."
HOW_TO_FIND_ID = Notice(
    "To see your own figures, enter your central user id, which is a number. "
    "It is neither your user name nor the id that a single wiki has for you.",
    "plain",
    "Find your id: log in to Wikipedia, follow this link, and take the number after “id”. "
    "For another editor, add &guiuser=NAME to its address.",
    link="https://meta.wikimedia.org/w/api.php?action=query&meta=globaluserinfo",
)
ID = Identifier("id", "Central user id", metrics.MAX_EDITOR_ID, most_active, hint=HOW_TO_FIND_ID)

MONTH, WIKI = Field("month", "Month", formats.month), Field("wiki_id", "Wiki")
PAGE = Field("page_id", "Page id", link=lambda view, row: row["address"], names_row=True)
RANK, VIEWS = Field("rank", "Rank", count), Field("view_count", "Views", count)
TOP_PAGES = Section(
    "top-pages",
    "Top pages",
    top_pages,
    (MONTH, WIKI, PAGE, RANK, VIEWS),
    note="The most viewed over all days of each month, the latest month first. Each links to the page on its wiki.",
    if_empty=NO_VIEWS,
    half=True,
    rows_shown=10,
)

EDITOR = Page(
    "editor",
    "Editor",
    "One editor's work, and how often it is read. Without an id, it shows the most active editor of late.",
    tables=(EDITS_PER_EDITOR, VIEWS_DAILY, WIKI_DOMAINS),
    period=Period(),
    filters=(ID,),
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
            (DAY, VIEWS),
            [charts.over_time("day", "view_count", colour=charts.TEAL, height=300)],
            note="Of every page that the editor had edited by that day.",
            if_empty=NO_VIEWS,
            half=True,
            folded=True,
            rows_shown=100,
        ),
        TOP_PAGES,
    ),
)

TITLE = Field("page_title", "Title", link=lambda view, row: row["page_title"] and row["address"], names_row=True)
HOW_TO_GIVE_A_NAME = replace(
    HOW_TO_FIND_ID, text="To see your own figures, enter your user name. Your central user id works too."
)

EDITOR_WITH_NAMES = replace(
    EDITOR,
    tables=(*EDITOR.tables, EDITOR_NAMES, PAGE_TITLES),
    filters=(replace(ID, label="User name or id", look_up=names.editor_by_name, hint=HOW_TO_GIVE_A_NAME),),
    sections=(
        *(replace(each, half=False) for each in EDITOR.sections[:-1]),
        replace(
            TOP_PAGES,
            rows=top_pages_with_titles,
            fields=(MONTH, TITLE, WIKI, replace(PAGE, names_row=False), RANK, VIEWS),
            half=False,
        ),
    ),
)
