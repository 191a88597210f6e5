"""Readers of Wikimedia's streams and dumps. Each detects a file of the wrong kind from its first lines."""

import re
from collections import Counter
from dataclasses import dataclass

from fr_assets.ingest.json_lines import JsonLines
from fr_assets.ingest.lines import TextLines
from fr_assets.ingest.raw_file import Refused

GET_DAILY_DUMP = "download pageviews-YYYYMMDD-user.bz2 from dumps.wikimedia.org/other/pageview_complete instead"
GET_HISTORY = "download the latest snapshot from dumps.wikimedia.org/other/mediawiki_history instead"
HISTORY_WIDTHS = (76, 78)
HISTORY_WIDTHS_WITHOUT_CENTRAL_ID = (70, 74)

# Server-sent events: a `data` line holds an event, and the other fields and comments frame it.
UNFRAME = """
SELECT * REPLACE (CASE WHEN is_framing THEN '{}' WHEN starts_with(line, 'data:') THEN line[6:] ELSE line END AS line)
FROM (SELECT *, NOT starts_with(line, '{') AND regexp_matches(line, '^(event|id|retry|):') AS is_framing FROM raw_lines)
"""


@dataclass(frozen=True)
class EventLines(JsonLines):
    """JSON lines, or a saved EventStreams capture."""

    def inspect(self, first_lines: list[str]) -> None:
        events = [line for line in first_lines if '"$schema"' in line]
        if events and not any("page_change_kind" in line for line in first_lines):
            raise Refused("it holds events of another stream; save mediawiki.page_change.v1 instead")

    def looks_cut(self, line: str) -> bool:
        return super().looks_cut(line.removeprefix("data:"))

    def query(self) -> str:
        return f"WITH raw_lines AS ({UNFRAME}) {super().query()}"


@dataclass(frozen=True)
class HistoryLines(TextLines):
    def inspect(self, first_lines: list[str]) -> None:
        widths = Counter(line.count("\t") + 1 for line in first_lines if line.strip())
        if not widths or any(widths[width] for width in HISTORY_WIDTHS):
            return
        width = widths.most_common(1)[0][0]
        if width in HISTORY_WIDTHS_WITHOUT_CENTRAL_ID:
            raise Refused(
                f"it has {width} columns, a layout from before October 2025 without central ids; {GET_HISTORY}"
            )
        raise Refused(f"it has {width} tab-separated columns where mediawiki_history has 76 or 78; {GET_HISTORY}")

    def looks_cut(self, line: str) -> bool:
        return line.count("\t") + 1 not in HISTORY_WIDTHS


@dataclass(frozen=True)
class DumpLines(TextLines):
    def inspect(self, first_lines: list[str]) -> None:
        rows = [line.split() for line in first_lines]
        if any(len(row) in (4, 5) for row in rows) and not any(len(row) >= 6 for row in rows):
            raise Refused(f"it has no page ids, as dumps from before 2015 and hourly files have not; {GET_DAILY_DUMP}")
        if any(len(row) >= 6 and _is_monthly_counts(row[-2], row[-1]) for row in rows):
            raise Refused(f"it is a monthly dump; {GET_DAILY_DUMP}")
        # Such as an error page that was saved under the dump's name.
        if any(rows) and not any(len(row) >= 6 and row[-2].isdigit() for row in rows):
            raise Refused(f"it is not a pageview dump; {GET_DAILY_DUMP}")

    def looks_cut(self, line: str) -> bool:
        *_, total, counts = ["", "", *line.split()]
        return not _adds_up(total, counts)


def _adds_up(total: str, counts: str) -> bool:
    return total == str(sum(map(int, re.findall(r"[0-9]{1,18}", counts))))


def _is_monthly_counts(total: str, counts: str) -> bool:
    """True for a monthly dump's counts. The letters A to X are a day's hours, and a month's days go beyond X."""
    return bool(re.search(r"[YZ\[\\\]^_][0-9]", counts)) and _adds_up(total, counts)
