"""How `fr-assets editor` prints."""

from dataclasses import replace
from datetime import date

import click
from pydantic_core import to_json

from fr_assets.cli.output import print_table, say
from fr_assets.pipelines.editors import responses
from fr_assets.pipelines.editors.metrics import Granularity, Summary, TopPage


def print_json(
    summary: Summary, edits: dict[date, int], views: dict[date, int], pages: list[TopPage], asked: responses.Asked
) -> None:
    bodies = {
        "summary": summary,
        "edits": responses.edit_counts(edits, asked, "all_page_types"),
        "pageviews": responses.view_counts(views, asked),
        "top_pages": responses.ranked_pages(pages, replace(asked, granularity="monthly")),
    }
    click.echo(to_json(bodies, indent=2))


def print_tables(
    summary: Summary, edits: dict[date, int], views: dict[date, int], pages: list[TopPage], granularity: Granularity
) -> None:
    streak = summary.longest_streak
    say(f"Edits: {summary.edit_count:,}")
    say(f"Days edited: {summary.days_edited:,}")
    say(f"Longest streak, in days: {streak.days:,}" + (f" ({streak.start} to {streak.end})" if streak.days else ""))
    say(f"Views of edited pages: {summary.view_count:,}")
    if periods := sorted({*edits, *views}):
        name, spelling = ("day", "%Y-%m-%d") if granularity == "daily" else ("month", "%Y-%m")
        say()
        print_table([name, "edits", "views"], [(f"{p:{spelling}}", edits.get(p, 0), views.get(p, 0)) for p in periods])
    if pages:
        say()
        rows = [(f"{page.month:%Y-%m}", page.rank, page.wiki_id, page.page_id, page.view_count) for page in pages]
        print_table(["month", "rank", "wiki", "page id", "views"], rows)
