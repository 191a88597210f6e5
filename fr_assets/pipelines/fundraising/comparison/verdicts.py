"""A campaign's banners against its control, with the verdict in words."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from datetime import date
from functools import cached_property

from fr_assets.home import Home
from fr_assets.pipelines.fundraising.analysis.tables import PERFORMANCE_DAILY
from fr_assets.pipelines.fundraising.comparison.statistics import (
    Arm,
    Comparison,
    Measure,
    Verdict,
    compare,
    split_is_uneven,
)
from fr_assets.resources.errors import FrAssetsError, UsageError
from fr_assets.resources.sql import sql_beside
from fr_assets.resources.table import Days
from fr_assets.text import formats
from fr_assets.text.sentences import listed
from fr_assets.web.reader import Reader, Row, reading

sql = sql_beside(__file__)
TOTALS, CAMPAIGNS = sql("banner_totals"), sql("tested_campaigns")

CONTROL_NAME = re.compile(r"(?<![a-z])(control|cntrl|ctrl|cnt)(?![a-z])", re.IGNORECASE)
# The earlier loaders read a 1-in-10 sample of the logs in production.
INHERITED_WEIGHT = 10
MORE = {Measure.GIFTS: "more gifts", Measure.AMOUNT: "more money"}


def campaigns(reader: Reader) -> dict[str, Days]:
    """The campaigns that showed banners, each with the range of days in which it has rows."""
    return {row["campaign"]: Days(row["first_day"], row["last_day"]) for row in reader.rows(CAMPAIGNS.text)}


def banner_totals(reader: Reader) -> list[Row]:
    """Narrow the reader to one campaign first."""
    return reader.rows(TOTALS.text, {"assumed_weight": INHERITED_WEIGHT})


def likely_controls(totals: list[Row]) -> list[str]:
    """The banners shown, the default control first. Simply picking the largest would depend on sampling noise."""
    shown = [row for row in totals if row["impressions"]]
    most = max((row["impressions"] for row in shown), default=0)
    shown.sort(key=lambda row: (not CONTROL_NAME.search(row["banner"]), row["impressions"] < most / 2))
    return [row["banner"] for row in shown]


@dataclass(frozen=True)
class Conclusion:
    headline: str
    detail: str = ""
    winner: str | None = None


class BannerTest:
    def __init__(self, totals: list[Row], control: str) -> None:
        self._totals = totals
        self._shown = [row for row in totals if row["impressions"]]
        arms = [Arm(*(row[field.name] for field in fields(Arm))) for row in self._shown]
        self.arms = sorted(arms, key=lambda arm: arm.banner.lower() != control.lower())
        if not arms or self.arms[0].banner.lower() != control.lower():
            names = listed([arm.banner for arm in arms], most=20)
            raise UsageError(f"The control {control!r} was not shown in this campaign. Choose one of: {names}.")
        self.control, *self.others = self.arms

    @cached_property
    def comparisons(self) -> dict[Measure, list[Comparison]]:
        """In the order of `arms`."""
        return {each: [Comparison(Verdict.CONTROL), *compare(self.control, self.others, each)] for each in Measure}

    @property
    def days(self) -> tuple[date, date]:
        return min(row["first_day"] for row in self._shown), max(row["last_day"] for row in self._shown)

    def rows(self, measure: Measure) -> list[Row]:
        return [
            {
                "banner": arm.banner,
                "measure": measure.value,
                "impressions": round(arm.impressions),
                "raw_impressions": arm.raw_impressions,
                "total": arm.total(measure),
                "per_thousand": arm.per_thousand(measure),
                "lift": result.lift,
                "lift_low": result.low,
                "lift_high": result.high,
                "p_value": result.p_value,
                "verdict": result.verdict.value,
            }
            for arm, result in zip(self.arms, self.comparisons[measure], strict=True)
        ]

    def conclusion(self, measure: Measure) -> Conclusion:
        results = list(zip(self.others, self.comparisons[measure][1:], strict=True))
        if not results:
            return Conclusion("Only one banner was shown, so there is nothing to compare.")
        results.sort(key=lambda each: -(each[0].per_thousand(measure) or 0))
        better = [each for each in results if each[1].verdict is Verdict.BETTER]
        worse = [each for each in results if each[1].verdict is Verdict.WORSE]
        if better:
            (arm, result), rest = better[0], [each.banner for each, _ in better[1:]]
            also = f" {listed(rest)} also beat it; the winners were not tested against each other." if rest else ""
            headline = f"{arm.banner} brings {MORE[measure]} than the control."
            return Conclusion(headline, _lift_in_words(result) + also, arm.banner)
        if worse:
            headline = f"The control brings {MORE[measure]} than {listed([arm.banner for arm, _ in worse])}."
            return Conclusion(headline, "No banner is shown to beat it.")
        if all(result.verdict is Verdict.TOO_FEW for _, result in results):
            headline = f"There is too little data to say which banner brings {MORE[measure]}."
            return Conclusion(headline, "Each needs about 5 gifts and 10 logged impressions.")
        headline = f"No banner clearly brings {MORE[measure]} than the control."
        return Conclusion(headline, "Differences of this size can be chance.")

    def warnings(self) -> Iterator[str]:
        if split_is_uneven(self.arms):
            total = sum(arm.impressions for arm in self.arms)
            shares = listed([f"{arm.banner} {formats.percent(arm.impressions / total)}" for arm in self.arms])
            yield f"The split of traffic is uneven: {shares}. Unless that was meant, the audiences may differ."
        if len({(row["first_day"], row["last_day"]) for row in self._shown}) > 1:
            yield "The banners did not all run on the same days. Choose days that they share."
        if unseen := [row["banner"] for row in self._totals if row["gifts"] and not row["impressions"]]:
            yield f"Left out, since they have gifts but no impressions: {listed(unseen)}."
        if any(row["inherited"] for row in self._shown):
            yield f"Some impressions are inherited. They are taken to be from a sample of 1 in {INHERITED_WEIGHT}."


@contextmanager
def _selection(home: Home, country: str | None, days: Days) -> Iterator[Reader]:
    with reading(home, [PERFORMANCE_DAILY], days) as reader:
        if country:
            reader.narrow("country", country)
        yield reader


def find_test(home: Home, campaign: str, control: str | None, country: str | None, days: Days) -> BannerTest:
    with _selection(home, country, days) as reader:
        reader.narrow("campaign", campaign)
        totals = banner_totals(reader)
    if not (controls := likely_controls(totals)):
        with _selection(home, country, days) as reader:
            known = list(campaigns(reader))
        scope = " in that selection" if country or days != Days() else ""
        remedy = "Try other days or countries" if scope else "Load banner logs with `fr-assets run`"
        hint = f"Those that did: {listed(known, most=10)}" if known else remedy
        raise FrAssetsError(f"No campaign named {campaign!r} showed banners{scope}. {hint}.")
    return BannerTest(totals, control or controls[0])


def interval(low: float | None, high: float | None) -> str:
    if low is None:
        return formats.MISSING
    return f"{formats.change(low)} or more" if high is None else f"{formats.change(low)} to {formats.change(high)}"


def _lift_in_words(result: Comparison) -> str:
    lift = "The control has none" if result.lift is None else f"{formats.change(result.lift)} per impression"
    return f"{lift} (95% interval {interval(result.low, result.high)})."
