"""The monthly Report Card: normalised views of the largest wikis and of each project, up to the last full month."""

from collections import Counter, defaultdict
from datetime import date
from functools import cache

from fr_assets.pipelines.traffic.export.writing import Export, Rows, Verbatim, fetch, sql
from fr_assets.pipelines.traffic.hosts import PROJECT_CODES
from fr_assets.resources import duck

# Consumers of the file find months and names by position.
FIRST_MONTH = date(2008, 7, 1)
INDENT, MOBILE_WIKI_INDENT = 8, 23
TOP_WIKIS = 25
SECTIONS = {"non-mobile + mobile": ("desktop", "mobile"), "non-mobile": ("desktop",), "mobile": ("mobile",)}
FULL_MONTHS = "SELECT month FROM project_view_coverage WHERE NOT is_running"


def _report_card(cursor: duck.Connection) -> Rows:
    query = "SELECT project, language, access, month, normalized_count FROM project_views_monthly"
    views = list(fetch(cursor, f"{query} WHERE month IN ({FULL_MONTHS})"))
    last = max((row[3] for row in views), default=date.min)
    months = _months_up_to(last)
    for by_project in (False, True):
        for title, accesses in SECTIONS.items():
            mobile_wikis = title == "mobile" and not by_project
            series: dict[str, Counter[date]] = defaultdict(Counter)
            for project, language, access, month, count in views:
                if access in accesses and by_project:
                    series["Total"][month] += count
                    series[_project_name(project, language)][month] += count
                elif access in accesses:
                    series[_wiki_name(project, language) + " Mobile" * mobile_wikis][month] += count
            names = sorted(series, key=lambda name: (name != "Total", -series[name][last], name))
            indent = [""] * (MOBILE_WIKI_INDENT if mobile_wikis else INDENT)
            yield from (Verbatim(f"=== Page view totals {'per project - ' * by_project}{title} ==="), Verbatim(""))
            yield [*indent, "project", *(f"{month:%m/%Y}" for month in months), "project"]
            for name in names if by_project else names[:TOP_WIKIS]:
                yield [*indent, name, *(series[name][month] or "" for month in months), name]
            yield Verbatim("")


def _months_up_to(last: date) -> list[date]:
    every = (date(year, month, 1) for year in range(FIRST_MONTH.year, last.year + 1) for month in range(1, 13))
    return [month for month in every if FIRST_MONTH <= month <= last]


def _project_name(project: str, language: str) -> str:
    if project == "wikimedia":
        return "Commons" if language == "commons" else "Wikispecial"
    return "Wikispecial" if project in ("mediawiki", "wikimediafoundation") else project.capitalize()


@cache
def _wiki_name(project: str, language: str) -> str:
    """`English` for a Wikipedia, `English Wk` for a Wiktionary."""
    from babel import Locale

    if language == "www" or project == "wikimedia":
        return (project if language == "www" else language).capitalize()
    name = Locale("en").languages.get(language, language)
    return name if project == "wikipedia" else f"{name} {PROJECT_CODES[project].capitalize()}"


REPORT_CARD = (
    Export("wikilytics_in_pageviews.csv", _report_card),
    Export("analytics_in_page_views.csv", sql("page_views_by_wiki").text),
)
