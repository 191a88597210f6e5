"""Reading a campaign's banner test from the lake."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime

from fr_assets.home import Home
from fr_assets.pipelines.fundraising.analysis.tables import PERFORMANCE_DAILY, PERFORMANCE_HOURLY, REPORTING_CURRENCY
from fr_assets.pipelines.fundraising.comparison.banner_test import INHERITED_WEIGHT, BannerTest, History, is_stray
from fr_assets.pipelines.fundraising.comparison.statistics import Evidence, Method
from fr_assets.pipelines.fundraising.exports import covered_days, covered_until, currency_of
from fr_assets.resources.errors import FrAssetsError, UsageError
from fr_assets.resources.sql import sql_beside
from fr_assets.resources.table import Days
from fr_assets.text.sentences import listed
from fr_assets.web.reader import Reader, Row, Span, reading

sql = sql_beside(__file__)
TOTALS, EVIDENCE, CAMPAIGNS = sql("banner_totals"), sql("evidence"), sql("tested_campaigns")
TABLES = (PERFORMANCE_DAILY, PERFORMANCE_HOURLY, REPORTING_CURRENCY)

CONTROL_NAME = re.compile(r"(?<![a-z])(control|cntrl|ctrl|cnt)(?![a-z])", re.IGNORECASE)
# A banner that runs, and should have this many logged impressions, has none less than one time in a thousand.
EXPECTED_IF_PRESENT = 7
# If the mean times of two banners' impressions in an hour differ by more, they did not run together throughout it.
MINUTES_APART = 1
RULES = {"assumed_weight": INHERITED_WEIGHT, "expected_if_present": EXPECTED_IF_PRESENT, "minutes_apart": MINUTES_APART}


def campaigns(reader: Reader) -> dict[str, Days]:
    """The campaigns that showed banners, each with the range of days in which it has rows."""
    return {row["campaign"]: Days(row["first_day"], row["last_day"]) for row in reader.rows(CAMPAIGNS.text)}


def banner_totals(reader: Reader) -> list[Row]:
    """Narrow the reader to one campaign first."""
    return reader.rows(TOTALS.text, _parameters(reader))


def likely_controls(totals: list[Row]) -> list[str]:
    """The banners shown, the default control first. Simply picking the largest would depend on sampling noise."""
    shown = [row for row in totals if row["impressions"]]
    most = max((row["impressions"] for row in shown), default=0)

    def unlikeliness(row: Row) -> tuple[bool, ...]:
        return is_stray(row, most), not CONTROL_NAME.search(row["banner"]), row["impressions"] < most / 2

    return [row["banner"] for row in sorted(shown, key=unlikeliness)]


def read_test(reader: Reader, totals: list[Row], control: str, method: Method) -> BannerTest:
    shown = {row["banner"].lower(): row for row in totals if row["impressions"]}
    if control.lower() not in shown:
        names = listed([row["banner"] for row in shown.values()], most=20)
        raise UsageError(f"The control {control!r} was not shown in this campaign. Choose one of: {names}.")
    parameters = _parameters(reader)
    histories: dict[tuple[str, str], History] = defaultdict(dict)
    for row in reader.rows(EVIDENCE.text, parameters | {"control": control}):
        _, banner, hour = row.pop("campaign"), row.pop("banner"), row.pop("hour")
        histories[banner, row["measure"]][hour] = Evidence(**row)
    return BannerTest(
        totals, shown[control.lower()], histories, method, covered_until(reader.home.ledger), currency_of(reader)
    )


def _parameters(reader: Reader) -> dict[str, object]:
    ledger = reader.home.ledger
    return RULES | {"covered_until": covered_until(ledger) or datetime.min, "covered_days": covered_days(ledger)}


@contextmanager
def _selection(home: Home, filters: Mapping[str, str], span: Span) -> Iterator[Reader]:
    with reading(home, TABLES, span) as reader:
        for column, value in filters.items():
            reader.narrow(column, value)
        yield reader


def find_test(
    home: Home, campaign: str, control: str | None, filters: Mapping[str, str], span: Span, method: Method
) -> BannerTest:
    with _selection(home, filters, span) as reader:
        known = campaigns(reader)
        # Only the small daily table is read whole.
        reader.cut(next((days for name, days in known.items() if name.lower() == campaign.lower()), reader.days))
        reader.narrow("campaign", campaign)
        if controls := likely_controls(totals := banner_totals(reader)):
            return read_test(reader, totals, control or controls[0], method)
    scope = " in that selection" if filters or span != Span() else ""
    remedy = "Try other days or countries" if scope else "Load banner logs with `fr-assets run`"
    others = [name for name in known if name.lower() != campaign.lower()]
    hint = f"Those that did: {listed(others, most=10)}" if others == list(known) and others else remedy
    raise FrAssetsError(f"No campaign named {campaign!r} showed banners{scope}. {hint}.")
