"""The files of edits and of pageviews."""

import re
from dataclasses import dataclass
from datetime import timedelta

from fr_assets.editors.tables import EDIT_EVENTS, FIRST_DAY, PAGEVIEWS
from fr_assets.ingest.json_lines import JsonLines
from fr_assets.ingest.lines import TextLines
from fr_assets.ingest.raw_file import Refused
from fr_assets.ingest.source import Source
from resources.sql import sql_beside

sql = sql_beside(__file__)

GET_DAILY_DUMP = "download pageview_complete's daily pageviews-YYYYMMDD-user.bz2 instead"


@dataclass(frozen=True)
class DumpLines(TextLines):
    def inspect(self, first_lines: list[str]) -> None:
        rows = [line.split() for line in first_lines]
        if any(len(row) in (4, 5) for row in rows) and not any(len(row) >= 6 for row in rows):
            raise Refused(f"it has no page ids, as dumps from before 2015 and hourly files have not; {GET_DAILY_DUMP}")
        if any(len(row) >= 6 and _counts_days(row[-2], row[-1]) for row in rows):
            raise Refused(f"it is a monthly dump; {GET_DAILY_DUMP}")

    def looks_cut(self, line: str) -> bool:
        *_, total, counts = ["", "", *line.split()]
        return not _adds_up(total, counts)


def _adds_up(total: str, counts: str) -> bool:
    return total == str(sum(map(int, re.findall(r"[0-9]{1,18}", counts))))


def _counts_days(total: str, counts: str) -> bool:
    """The letters A to X are a day's hours. A month's days go on past them."""
    return bool(re.search(r"[YZ\[\\\]^_][0-9]", counts)) and _adds_up(total, counts)


PAGE_CHANGES = Source(
    name="page_changes",
    description="MediaWiki's page change events as JSON lines.",
    pattern=r".*page_change.*",
    example="page_change-20251202.jsonl",
    reader=JsonLines(
        (
            *("page_change_kind", "wiki_id", "meta.domain", "revision.rev_id", "revision.rev_dt"),
            *("page.page_id", "page.namespace_id", "page.namespace_is_content"),
            *("revision.editor.user_central_id", "revision.editor.is_temp", "revision.editor.is_bot"),
        )
    ),
    sql=(sql("page_changes"),),
    parameters={"first_day": FIRST_DAY},
    outputs={EDIT_EVENTS: None},
)

PAGEVIEW_DUMPS = Source(
    name="pageview_dumps",
    description="Wikimedia's public pageview_complete dump of one day's views by people.",
    pattern=r"pageviews-(?P<stamp>\d{8})-user",
    example="pageviews-20251202-user.bz2",
    near_misses={
        r"pageviews-\d{6}-\w+": "it is a monthly dump, and daily ones are needed",
        r"pageviews-\d{8}-\d{6}": "it is an hourly file, which has no page ids",
        r"pageviews-\d{8}-(automated|spider)": "it counts views by programs, not by people",
        r"(?i)pageviews-.*": "its name is not that of a daily dump",
    },
    slot=timedelta(days=1),
    reader=DumpLines(),
    sql=(sql("dump_rows"),),
    outputs={PAGEVIEWS: sql("dump_pageviews")},
)

SOURCES = [PAGE_CHANGES, PAGEVIEW_DUMPS]
