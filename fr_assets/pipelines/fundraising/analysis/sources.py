"""The files of banner history and of contribution tracking."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import pyarrow as pa

from fr_assets.ingest.json_lines import JsonLines
from fr_assets.ingest.raw_file import RawFile, Refused
from fr_assets.ingest.source import Exemption, Source
from fr_assets.pipelines.fundraising.analysis.donations_file import DonationsFile
from fr_assets.pipelines.fundraising.analysis.settings import AnalysisSettings
from fr_assets.pipelines.fundraising.analysis.statuses import STATUS_NAMES
from fr_assets.pipelines.fundraising.analysis.tables import BANNER_HISTORY_ENTRIES, DONATION_ROWS
from fr_assets.pipelines.fundraising.settings import FundraisingSettings
from fr_assets.resources.sql import sql_beside
from fr_assets.settings import Settings

sql = sql_beside(__file__)

DATE_IN_NAME = r"(?<!\d)(?P<stamp>20\d\d[-_.]?[01]\d[-_.]?[0-3]\d)"
BARE_BLOB = re.compile(r'\s*\{\s*"[eilnr]"\s*:')
CAPSULE = "dt meta.dt userAgent.is_bot http.request_headers.user-agent".split()


@dataclass(frozen=True)
class HistoryLines(JsonLines):
    def batches(self, raw: RawFile) -> Iterator[pa.RecordBatch]:
        undated = not re.search(DATE_IN_NAME, raw.path.name)
        for number, batch in enumerate(super().batches(raw)):
            # The second line too, since Hive's client prints a heading first.
            if undated and number == 0 and any(map(BARE_BLOB.match, batch["line"][:2].to_pylist())):
                raise Refused("bare blobs have no day of their own; put one in its name: banner_history_2025_12_02.out")
            yield batch


def analysis_sources(settings: Settings) -> list[Source]:
    own = settings.section(AnalysisSettings)
    rules = settings.section(FundraisingSettings).model_dump() | STATUS_NAMES | {"first_day": settings.first_day}
    return [
        Source(
            name="donation_exports",
            description="Exports of contribution tracking with the amount of each gift, as CSV.",
            pattern=r"(?i)donations.*\.[ct]sv",
            example="donations-2025-12-02.csv",
            near_misses={r"(?i)donations.*": "it is not a CSV file, so save it as one"},
            reader=DonationsFile(own.donations_date_order, own.donations_decimal_mark),
            sql=(sql("donation_rows"),),
            parameters=rules,
            outputs={DONATION_ROWS: None},
        ),
        Source(
            name="banner_history_logs",
            allows_overlap=True,
            extends_format=1,
            description="CentralNoticeBannerHistory logs as JSON lines: whole capsules, or the bare blobs.",
            pattern=rf"(?i)(?=.*banner[_-]history).*?(?:{DATE_IN_NAME}.*)?",
            example="banner_history_2025_12_02.jsonl",
            reader=HistoryLines((*CAPSULE, "i", "r", "e", "event.i", "event.r", "event.e"), ("l", "event.l")),
            sql=(sql("history_logs"),),
            parameters=rules,
            outputs={BANNER_HISTORY_ENTRIES: sql("banner_history_entries")},
            exemption=Exemption("campaign", tuple(own.keep_history_of_campaigns)),
        ),
    ]
