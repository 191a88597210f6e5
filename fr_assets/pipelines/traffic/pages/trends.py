"""Traffic: page views by month."""

from calendar import monthrange
from collections.abc import Callable, Sequence
from dataclasses import replace

from fr_assets.pipelines.traffic.pages import labels
from fr_assets.pipelines.traffic.pages.earlier_rules import earlier_rules
from fr_assets.pipelines.traffic.pages.presence import about_wikimedia
from fr_assets.pipelines.traffic.tables import PROJECT_VIEW_COVERAGE, PROJECT_VIEWS_HOURLY, PROJECT_VIEWS_MONTHLY
from fr_assets.resources.sql import sql_beside
from fr_assets.text import formats
from fr_assets.text.formats import MISSING, change, compact, count, percent, plural
from fr_assets.web import charts
from fr_assets.web.page import Choice, Field, Figure, Notice, Page, Section, View, values_of
from fr_assets.web.reader import Row

sql = sql_beside(__file__)
PROJECT_VIEWS = sql("project_views")

COUNTS = {"normalised": "Normalised to 30 days", "corrected": "Corrected for missing hours", "raw": "Raw"}
BASES = {"normalised": "normalised to 30 days", "corrected": "corrected for those missing", "raw": "as counted"}
ACCESS = {"combined": "Combined", "desktop": "Desktop", "mobile": "Mobile"}
BY_ACCESS = [Field(name, label, count) for name, label in ACCESS.items()]
MONTH, PROJECT = Field("month", "Month", formats.month), Field("project", "Project", labels.project)
STATE = Field("state", "State", lambda state: state.replace("Running", "Unfinished"), tones={"Unfinished": "warning"})


def of_chosen_views(name: str) -> Callable[[View], list[Row]]:
    query = sql(name)
    return lambda view: view.reader.rows(f"WITH project_views AS (\n{PROJECT_VIEWS.text})\n{query.text}", view.values)


MONTHS, COVERAGE = of_chosen_views("views_by_access"), sql("view_coverage")


def headline(view: View) -> Sequence[Figure | Notice]:
    coverage = view.rows(COVERAGE)
    latest, *earlier = view.rows(MONTHS)[:13]
    hours, month = next(row for row in coverage if row["month"] == latest["month"]), formats.month(latest["month"])
    if is_running(latest):
        number, label, basis = count, f"Views in {month} so far", f"unfinished: counted in {hours_counted(hours)}"
    else:
        number, label = compact, f"Views in {month}"
        basis = f"from {hours['hours_found']} of {hours['hours_due']} hours, {BASES[view.values['count']]}"
    figures: list[Figure | Notice] = [
        Figure(label, number(latest["combined"]), basis),
        Figure("On mobile", percent(latest["mobile_share"] or 0), f"{number(latest['mobile'])} views"),
    ]
    for row in earlier[:1] + earlier[1:][-1:]:
        growth = change(latest["combined"] / row["combined"] - 1) if row["combined"] else MISSING
        figures.append(Figure(f"Since {formats.month(row['month'])}", growth, f"from {compact(row['combined'])}"))
    for row in filter(is_running, coverage):
        so_far = f"{plural(row['raw'], 'view')} so far, in {hours_counted(row)}"
        text = f"{formats.month(row['month'])} is unfinished: {so_far}."
        if is_running(latest):
            figures.append(Notice(text, detail="Until it ends, it is shown as counted, whichever count is chosen."))
        else:
            figures.append(Notice(text, "plain", detail="It joins the trend when it has ended."))
    return [*figures, *earlier_rules(view, PROJECT_VIEWS_HOURLY, "mobile views and the codes of wikis")]


def is_running(row: Row) -> bool:
    return bool(row["state"] == "Running")


def hours_counted(row: Row) -> str:
    _, days = monthrange(row["month"].year, row["month"].month)
    return f"{row['hours_found']} of its {24 * days} hours"


def layout(view: View) -> Sequence[Section]:
    """Names the month of the largest wikis and, if it is unfinished, says so above each chart."""
    months, projects, wikis, coverage = TRENDS.sections
    for latest in view.rows(MONTHS)[:1]:
        month = formats.month(latest["month"])
        if is_running(latest):
            month += " so far (unfinished)"
            bars = charts.ranking("project", "views", "Views")
            months = replace(months, charts=[replace(months.charts[0], title=month)], note="", folded=False)
            projects = replace(projects, charts=[replace(bars, title=month)], note="Desktop and mobile together.")
        of = f"all of {labels.project(view.values['project'])}" if view.values["project"] else "all projects"
        wikis = replace(wikis, title=f"{wikis.title} in {month}", note=f"Shares are of {of}.")
    return months, projects, wikis, coverage


TRENDS = Page(
    "traffic",
    "Monthly trends",
    "Page views by month, from the hourly counts of every wiki.",
    group="Traffic",
    public=True,
    tables=(PROJECT_VIEWS_MONTHLY, PROJECT_VIEW_COVERAGE),
    filters=(
        Choice("project", "Project", values_of(PROJECT_VIEWS_MONTHLY, "project", labels.project), links=True),
        Choice("count", "Count", lambda _: COUNTS, everything=None, links=True, closed=True),
    ),
    headline=headline,
    layout=layout,
    sections=(
        Section(
            "months",
            "Desktop and mobile",
            MONTHS,
            (MONTH, *BY_ACCESS, Field("mobile_share", "Mobile share", percent), STATE),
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
            (MONTH, PROJECT, Field("views", "Views", count), STATE),
            [charts.lines_by("month", "views", "project", log=True)],
            note="Desktop and mobile together. Several projects share a logarithmic scale.",
            folded=True,
            half=True,
            rows_shown=36,
        ),
        Section(
            "wikis",
            "Largest wikis",
            of_chosen_views("views_by_wiki"),
            (
                PROJECT,
                Field("language", "Language", labels.language, names_row=True),
                *BY_ACCESS,
                Field("share", "Share", percent, bar=True),
                STATE,
            ),
        ),
        Section(
            "coverage",
            "Hours found, and the counts made from them",
            COVERAGE,
            (
                MONTH,
                STATE,
                Field("hours_found", "Hours found", count),
                Field("hours_due", "Hours due", count),
                *(Field(name, name.title(), count) for name in ("raw", "corrected", "normalised")),
            ),
            note="An unfinished month counts only up to its last hour found, and is not normalised.",
        ),
    ),
    **about_wikimedia(PROJECT_VIEWS_MONTHLY),
)
