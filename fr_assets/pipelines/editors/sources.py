"""The files of edits, of pageviews and of wikis."""

from dataclasses import replace
from datetime import timedelta

from fr_assets.ingest.columns import DelimitedColumns, ParquetColumns
from fr_assets.ingest.source import Source, Switch
from fr_assets.pipelines.editors.readers import GET_DAILY_DUMP, GET_HISTORY, DumpLines, EventLines, HistoryLines
from fr_assets.pipelines.editors.tables import (
    EDIT_EVENTS,
    FIRST_DAY,
    NAME_REPORTS,
    PAGE_SUPPRESSIONS,
    PAGEVIEWS,
    VISIBILITY_CHANGES,
    WIKIS,
)
from fr_assets.resources.sql import sql_beside

sql = sql_beside(__file__)

WIKI_ID = "[a-z0-9_-]{1,64}"
HOURLY_COLUMNS = ("project", "agent_type", "page_id", "view_count", "year", "month", "day")
EXPORT_AGAIN = f"export {', '.join(HOURLY_COLUMNS)} from pageview_hourly, with their names"
# MediaWiki's namespaces 1 to 15.
NAMESPACES = ["Talk"] + [
    subject + talk
    for subject in ("User", "Project", "File", "MediaWiki", "Template", "Help", "Category")
    for talk in ("", " talk")
]
OF_EDITS = {table: sql(table.name) for table in (EDIT_EVENTS, VISIBILITY_CHANGES, NAME_REPORTS)}

PAGE_CHANGES = Source(
    name="page_changes",
    description="MediaWiki's page change events, as JSON lines or as a saved EventStreams capture.",
    pattern=r".*page_change.*",
    example="page_change-20251202.jsonl",
    reader=EventLines(
        (
            *("page_change_kind", "wiki_id", "meta.domain", "revision.rev_id", "revision.rev_dt"),
            *("page.page_id", "page.namespace_id", "page.namespace_is_content"),
            *("revision.editor.user_central_id", "revision.editor.is_temp", "revision.editor.is_bot"),
            *("dt", "meta.dt", "revision.is_editor_visible"),
            *("prior_state.revision.is_editor_visible", "prior_state.page.page_id"),
        ),
        loose_fields=("performer", "page.page_title", "revision.editor.user_text"),
    ),
    sql=(sql("page_changes"),),
    parameters={"first_day": FIRST_DAY, "wiki_id": WIKI_ID},
    outputs={**OF_EDITS, PAGE_SUPPRESSIONS: sql("page_suppressions")},
    # Anyone's edit or move gives the page's title.
    kept_reasons=("temporary account", "editor has no central id"),
    line_by_line=True,
    is_proven_by_line=True,
    allows_overlap=True,
)

EDIT_HISTORY = Source(
    name="edit_history",
    description="Wikimedia's public mediawiki_history dump of one wiki, for a month, a year or all time.",
    pattern=r"\d{4}-\d\d\.[\w-]+\.(\d{4}(-\d\d)?|all-time)\.tsv",
    example="2026-08.enwiki.2025-12.tsv.bz2",
    near_misses={r".*-meta-(history|current).*\.xml.*": f"it is an XML dump, which has no central ids; {GET_HISTORY}"},
    reader=HistoryLines(),
    sql=(sql("history_rows"),),
    parameters={"first_day": FIRST_DAY, "wiki_id": WIKI_ID, "namespaces": NAMESPACES},
    outputs={**OF_EDITS, PAGE_SUPPRESSIONS: sql("snapshot_suppressions")},
)

PAGEVIEW_DUMPS = Source(
    name="pageview_dumps",
    is_whole_files=True,
    description="Wikimedia's public pageview_complete dump of one day's views by people.",
    pattern=r"pageviews-(?P<stamp>\d{8})-user",
    example="pageviews-20251202-user.bz2",
    near_misses={
        r"pageviews-\d{6}-\w+": f"it is a monthly dump; {GET_DAILY_DUMP}",
        r"pageviews-\d{8}-\d{6}": f"it is an hourly file, which has no page ids; {GET_DAILY_DUMP}",
        r"pageviews-\d{8}-(automated|spider)": f"it counts views by programs, not by people; {GET_DAILY_DUMP}",
        r"(?i)pageviews-.*": "its name is not that of a daily dump",
    },
    slot=timedelta(days=1),
    reader=DumpLines(),
    sql=(sql("dump_rows"),),
    outputs={PAGEVIEWS: sql("dump_pageviews")},
)

HOURLY_CSV = Source(
    name="pageview_hourly_csv",
    description="An export of the Hive table pageview_hourly, as CSV with a header.",
    pattern=r"(?i)pageview_hourly.*\.[ct]sv",
    example="pageview_hourly-20251202.csv",
    near_misses={r"(?i)pageview_hourly.*": "an export of pageview_hourly must be CSV or Parquet"},
    reader=DelimitedColumns(HOURLY_COLUMNS, EXPORT_AGAIN),
    sql=(sql("hourly_rows"),),
    parameters={"first_day": FIRST_DAY},
    outputs={PAGEVIEWS: sql("hourly_pageviews")},
)

HOURLY_PARQUET = replace(
    HOURLY_CSV,
    name="pageview_hourly_parquet",
    description="An export of the Hive table pageview_hourly, as Parquet.",
    pattern=r"(?i)pageview_hourly.*\.parquet",
    example="pageview_hourly-20251202.parquet",
    reader=ParquetColumns(HOURLY_COLUMNS, EXPORT_AGAIN),
)

WIKI_LIST = Source(
    name="wiki_list",
    description="Wikimedia's list of wikis and their domains.",
    pattern=r"(?i)wikis\.[ct]sv",
    example="wikis.tsv",
    reader=DelimitedColumns(("database_code", "domain_name"), "take wiki/wikis.tsv from Wikimedia's canonical-data"),
    sql=(sql("wiki_rows"),),
    parameters={"wiki_id": WIKI_ID},
    outputs={WIKIS: None},
)


def sources(names: bool) -> list[Source]:
    """`names`: whether user names and page titles are taken from the files of edits."""
    switch = Switch("names", NAME_REPORTS, is_on=names)
    of_edits = [
        replace(each, parameters={**each.parameters, "names": names}, switch=switch)
        for each in (PAGE_CHANGES, EDIT_HISTORY)
    ]
    return [*of_edits, PAGEVIEW_DUMPS, HOURLY_CSV, HOURLY_PARQUET, WIKI_LIST]
