"""Traffic: page views by month."""

from collections.abc import Callable, Sequence

from fr_assets.pipelines.traffic.tables import PROJECT_VIEW_COVERAGE, PROJECT_VIEWS_MONTHLY
from fr_assets.resources.sql import sql_beside
from fr_assets.text import formats
from fr_assets.text.formats import MISSING, change, compact, count, percent
from fr_assets.web import charts
from fr_assets.web.page import Choice, Field, Figure, Page, Section, View, values_of
from fr_assets.web.reader import Row

sql = sql_beside(__file__)
PROJECT_VIEWS = sql("project_views")

COUNTS = {"normalised": "Normalised to 30 days", "corrected": "Corrected for missing hours", "raw": "Raw"}
ACCESS = {"combined": "Combined", "desktop": "Desktop", "mobile": "Mobile"}
BY_ACCESS = [Field(name, label, count) for name, label in ACCESS.items()]
MONTH, PROJECT = Field("month", "Month", formats.month), Field("project", "Project", formats.words)


def of_chosen_views(name: str) -> Callable[[View], list[Row]]:
    query = sql(name)
    return lambda view: view.reader.rows(f"WITH project_views AS (\n{PROJECT_VIEWS.text})\n{query.text}", view.values)


MONTHS, COVERAGE = of_chosen_views("views_by_access"), sql("view_coverage")


def headline(view: View) -> Sequence[Figure]:
    if not (months := view.rows(MONTHS)):
        return []
    latest, earlier = months[0], months[1:13]
    hours = next(row for row in view.rows(COVERAGE) if row["month"] == latest["month"])
    basis = f"from {hours['hours_found']} of {hours['hours_due']} hours"
    figures = [
        Figure(f"Views in {formats.month(latest['month'])}", compact(latest["combined"]), basis),
        Figure("On mobile", percent(latest["mobile_share"] or 0), f"{compact(latest['mobile'])} views"),
    ]
    for row in earlier[:1] + earlier[1:][-1:]:
        growth = change(latest["combined"] / row["combined"] - 1) if row["combined"] else MISSING
        figures.append(Figure(f"Since {formats.month(row['month'])}", growth, f"from {compact(row['combined'])}"))
    return figures


TRENDS = Page(
    "traffic",
    "Monthly trends",
    "Page views by month, from the hourly counts of every wiki.",
    group="Traffic",
    public=True,
    tables=(PROJECT_VIEWS_MONTHLY, PROJECT_VIEW_COVERAGE),
    filters=(
        Choice("project", "Project", values_of(PROJECT_VIEWS_MONTHLY, "project", formats.words), links=True),
        Choice("count", "Count", lambda _: COUNTS, everything=None, links=True, closed=True),
    ),
    headline=headline,
    sections=(
        Section(
            "months",
            "Desktop and mobile",
            MONTHS,
            (MONTH, *BY_ACCESS, Field("mobile_share", "Mobile share", percent)),
            [charts.lines("month", ACCESS)],
            note="A month joins the trend when it has ended.",
            folded=True,
            half=True,
            rows_shown=36,
        ),
        Section(
            "projects",
            "Projects",
            of_chosen_views("views_by_project"),
            (MONTH, PROJECT, Field("views", "Views", count)),
            [charts.lines_by("month", "views", "project", log=True)],
            note="Desktop and mobile together. Several projects share a logarithmic scale.",
            folded=True,
            half=True,
            rows_shown=36,
        ),
        Section(
            "wikis",
            "Largest wikis in the latest month",
            of_chosen_views("views_by_wiki"),
            (
                PROJECT,
                Field("language", "Language", formats.language, names_row=True),
                *BY_ACCESS,
                Field("share", "Share", percent, bar=True),
            ),
        ),
        Section(
            "coverage",
            "Hours found, and the counts made from them",
            COVERAGE,
            (
                MONTH,
                Field("state", "State", tones={"Running": "warning"}),
                Field("hours_found", "Hours found", count),
                Field("hours_due", "Hours due", count),
                *(Field(name, name.title(), count) for name in ("raw", "corrected", "normalised")),
            ),
            note="The running month counts only so far as it goes, in every column.",
        ),
    ),
)
