"""The analysts' tables, and what each is made from."""

from datetime import date, timedelta

from fr_assets.graph.derived import Derived, deriving
from fr_assets.graph.staleness import Input
from fr_assets.home import Home
from fr_assets.pipelines.fundraising.analysis import tables
from fr_assets.pipelines.fundraising.analysis.currencies import shared_sign_of
from fr_assets.pipelines.fundraising.analysis.settings import AnalysisSettings
from fr_assets.pipelines.fundraising.analysis.statuses import STATUS_NAMES
from fr_assets.pipelines.fundraising.settings import FundraisingSettings
from fr_assets.pipelines.fundraising.tables import (
    BANNER_EVENTS,
    INHERITED_BANNER_COUNTS,
    INHERITED_LANDING_COUNTS,
    LANDING_EVENTS,
)
from fr_assets.resources import duck
from fr_assets.resources.lake_format import OF_EARLIER_RELEASE
from fr_assets.resources.sql import sql_beside
from fr_assets.resources.table import Days
from fr_assets.settings import Settings

sql = sql_beside(__file__)

# A log's id lasts for one page view, so its resends and its gift follow within this many days. The windows are bounded
# so that a purge of banner history freezes only the days near it.
PAGE_VIEW_DAYS = 7
# How long after a payment a row may still refund it. Card schemes and PayPal allow disputes for up to 180 days.
REFUND_DAYS = 200
# How long after a payment the next one is still its instalment. A yearly gift fits.
INSTALMENT_DAYS = 400
# How long after its last impression a banner's name is still known.
SHOWN_DAYS = 31

LINKED_GIFTS = Input(tables.DONATIONS, before=1, after=PAGE_VIEW_DAYS, drives=False)


class BannerOutcomes(Derived):
    def _is_right_as_frozen(self, home: Home, partition: date, recorded: str | None) -> bool:
        """An earlier release took each payment at face value, which is right if all near the day are plain gifts."""
        if recorded != OF_EARLIER_RELEASE:
            return False
        files = home.lake.files(tables.PAYMENTS, LINKED_GIFTS.window(Days(partition, partition)))
        with home.duckdb.cursor() as cursor:
            duck.attach(cursor, tables.PAYMENTS, files)
            return not duck.execute(cursor, sql("adjusted_payment").text).fetchall()


def analysis_steps(settings: Settings) -> list[Derived]:
    own = settings.section(AnalysisSettings)
    parameters = STATUS_NAMES | {
        "currency": own.currency or "",
        "shared_sign": shared_sign_of(own.currency),
        "max_rate_age_days": own.max_rate_age_days,
        "refund_days": REFUND_DAYS,
        "instalment_days": INSTALMENT_DAYS,
        "shown_days": SHOWN_DAYS,
        "page_view_days": PAGE_VIEW_DAYS,
        "divide_by_client_rate": settings.section(FundraisingSettings).divide_by_client_rate,
    }
    derived = deriving(sql, parameters)
    return [
        derived(
            tables.PAYMENT_ROWS,
            # A refund chooses among the payments before it, whose own statuses may change for as long again.
            Input(tables.DONATION_ROWS, before=INSTALMENT_DAYS + REFUND_DAYS, after=2 * REFUND_DAYS),
        ),
        derived(tables.PAYMENT_CURRENCIES, tables.PAYMENT_ROWS),
        derived(tables.REPORTING_CURRENCY, tables.PAYMENT_CURRENCIES),
        derived(
            tables.PAYMENTS,
            tables.PAYMENT_ROWS,
            Input(tables.EXCHANGE_RATE_ROWS, before=own.max_rate_age_days, drives=False),
            Input(tables.REPORTING_CURRENCY, drives=False),
        ),
        derived(tables.DONATIONS, tables.DONATION_ROWS, Input(tables.PAYMENTS, drives=False)),
        derived(
            tables.BANNER_COUNTS_HOURLY,
            *(BANNER_EVENTS, LANDING_EVENTS, tables.DONATIONS, tables.PAYMENTS),
            *(INHERITED_BANNER_COUNTS, INHERITED_LANDING_COUNTS),
            period=timedelta(hours=1),
        ),
        derived(tables.SHOWN_BANNERS, tables.BANNER_COUNTS_HOURLY),
        derived(
            tables.PERFORMANCE_HOURLY,
            tables.BANNER_COUNTS_HOURLY,
            Input(tables.SHOWN_BANNERS, before=SHOWN_DAYS, after=1, drives=False),
        ),
        derived(tables.PERFORMANCE_DAILY, tables.PERFORMANCE_HOURLY),
        derived(tables.BANNER_HISTORY, Input(tables.BANNER_HISTORY_ENTRIES, before=PAGE_VIEW_DAYS)),
        BannerOutcomes(
            tables.BANNER_OUTCOMES, sql("banner_outcomes"), [tables.BANNER_HISTORY, LINKED_GIFTS], parameters
        ),
        derived(tables.EMAIL_CLICKS_DAILY, LANDING_EVENTS),
        derived(tables.EMAIL_LINK_CLICKS, Input(tables.EMAIL_CLICKS_DAILY, before=None)),
    ]
