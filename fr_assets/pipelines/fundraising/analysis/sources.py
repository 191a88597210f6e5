"""The files of banner history, of contribution tracking and of exchange rates."""

from fr_assets.ingest.source import Exemption, Source
from fr_assets.pipelines.fundraising.analysis.donations_file import DonationsFile
from fr_assets.pipelines.fundraising.analysis.history_file import BEELINE, DATE_IN_NAME, HistoryLines
from fr_assets.pipelines.fundraising.analysis.rates_file import RatesFile
from fr_assets.pipelines.fundraising.analysis.settings import AnalysisSettings
from fr_assets.pipelines.fundraising.analysis.statuses import STATUS_NAMES
from fr_assets.pipelines.fundraising.analysis.tables import BANNER_HISTORY_ENTRIES, DONATION_ROWS, EXCHANGE_RATE_ROWS
from fr_assets.pipelines.fundraising.settings import FundraisingSettings
from fr_assets.resources.sql import sql_beside
from fr_assets.settings import Settings

sql = sql_beside(__file__)

CAPSULE = "dt meta.dt userAgent.is_bot http.request_headers.user-agent".split()


def analysis_sources(settings: Settings) -> list[Source]:
    own = settings.section(AnalysisSettings)
    rules = settings.section(FundraisingSettings).model_dump() | STATUS_NAMES | {"first_day": settings.first_day}
    conventions = own.donations_date_order, own.donations_decimal_mark
    return [
        Source(
            name="donation_exports",
            description="Exports of contribution tracking with the amount of each gift, as CSV.",
            pattern=r"(?i)donations.*\.[ct]sv",
            example="donations-2025-12-02.csv",
            near_misses={r"(?i)donations.*": "it is not a CSV file, so save it as one"},
            reader=DonationsFile(*conventions, own.donations_statuses, tuple(own.donations_ignored_columns)),
            sql=(sql("donation_rows"),),
            parameters=rules,
            outputs={DONATION_ROWS: None},
        ),
        Source(
            name="exchange_rates",
            description="What one unit of each currency was worth in the reporting currency, by day, as CSV.",
            pattern=r"(?i)exchange[-_ ]?rates.*\.[ct]sv",
            example="exchange-rates-2025-12.csv",
            near_misses={r"(?i)exchange[-_ ]?rates.*": "it is not a CSV file, so save it as one"},
            reader=RatesFile(*conventions),
            sql=(sql("exchange_rate_rows"),),
            parameters=rules,
            outputs={EXCHANGE_RATE_ROWS: None},
        ),
        Source(
            name="banner_history_logs",
            allows_overlap=True,
            description="CentralNoticeBannerHistory logs, as JSON lines or from beeline: capsules, or the bare blobs.",
            pattern=rf"(?i)(?=.*banner[_-]history).*?(?:{DATE_IN_NAME}.*)?",
            example="banner_history_2025_12_02.jsonl",
            reader=HistoryLines((*CAPSULE, "i", "r", "e", "event.i", "event.r", "event.e"), ("l", "event.l")),
            sql=(sql("history_logs"),),
            other_rules=BEELINE.logic,
            parameters=rules,
            outputs={BANNER_HISTORY_ENTRIES: sql("banner_history_entries")},
            exemption=Exemption("campaign", tuple(own.keep_history_of_campaigns)),
        ),
    ]
