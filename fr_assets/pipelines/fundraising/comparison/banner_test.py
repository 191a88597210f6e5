"""A campaign's banners against its control, in numbers."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from fr_assets.pipelines.fundraising.comparison.statistics import (
    FEWEST_RAW_IMPRESSIONS,
    Comparison,
    Evidence,
    Measure,
    Method,
    Verdict,
    compare,
)
from fr_assets.web.reader import Row

# The earlier loaders read a 1-in-10 sample of the logs in production.
INHERITED_WEIGHT = 10
# Below this share of the largest banner's impressions, a banner is a preview or a leftover, whatever its name.
STRAY_SHARE = 0.01
# For each banner. A chart can show no more.
MOST_LOOKS = 200
NO_LIFT: Row = dict.fromkeys(("lift", "lift_low", "lift_high"))

# The evidence up to each hour, in order of time.
History = dict[datetime, Evidence]


@dataclass(frozen=True)
class BannerTest:
    # The rows of `banner_totals.sql`, and the control's among them.
    totals: list[Row]
    control: Row
    # By a banner's key and a measure. A banner that never ran beside the control has none.
    histories: Mapping[tuple[str, str], History]
    method: Method
    covered_until: datetime | None
    currency: str

    @cached_property
    def others(self) -> list[Row]:
        return [row for row in self.totals if row["impressions"] and row is not self.control]

    def history(self, banner: Row, measure: Measure) -> History:
        return self.histories.get((banner["key"], measure), {})

    def evidence(self, banner: Row, measure: Measure) -> Evidence:
        return next(reversed(self.history(banner, measure).values()), Evidence(measure))

    @property
    def hours(self) -> tuple[datetime, datetime]:
        """The first and last that were compared, or else in which any banner ran."""
        hours = [hour for history in self.histories.values() for hour in (min(history), max(history))]
        hours = hours or [row[end] for row in (self.control, *self.others) for end in ("first_hour", "last_hour")]
        return min(hours), max(hours)

    def rows(self, measure: Measure) -> list[Row]:
        """What was compared, the control first. Its counts are from the pair in which it has most impressions."""
        pairs, control = [self.evidence(each, measure) for each in self.others], self.control
        counts = control["impressions"], control["raw_impressions"], control[measure]
        if pairs:
            counts = max((each.shown_0, each.logged_0, each.total_0) for each in pairs)
        rows = [_counts(control, measure, *counts) | NO_LIFT | _verdict(Comparison(Verdict.CONTROL))]
        for banner, result, each in zip(self.others, compare(pairs, self.method), pairs, strict=True):
            row = _counts(banner, measure, each.shown_1, each.logged_1, each.total_1)
            if self._is_withheld(banner, measure):
                rows.append(row | NO_LIFT | _verdict(Comparison(Verdict.WITHHELD)))
            else:
                rows.append(row | self._lift(each) | _verdict(result))
        return rows

    def intervals_over_time(self, measure: Measure) -> list[Row]:
        """The lift and its interval as they stood after each hour, or in a long test after every few."""
        rows = [
            {"hour": hour, "banner": banner["banner"]} | self._lift(each)
            for banner in self.others
            for looks in [list(self.history(banner, measure).items())]
            for hour, each in looks[:: -1 - len(looks) // MOST_LOOKS]
            if each.is_enough and not self._is_withheld(banner, measure)
        ]
        return sorted(rows, key=lambda row: row["hour"])

    def _lift(self, evidence: Evidence) -> Row:
        if not evidence.is_enough:
            return NO_LIFT
        return dict(zip(NO_LIFT, (evidence.lift, *evidence.interval(self.method)), strict=True))

    def _is_withheld(self, banner: Row, measure: Measure) -> bool:
        return measure is Measure.AMOUNT and bool(banner["withheld_gifts"] or self.control["withheld_gifts"])


def is_stray(banner: Row, most_impressions: float) -> bool:
    share: float = banner["impressions"] / most_impressions
    return share < STRAY_SHARE or (share < 0.5 and banner["raw_impressions"] < FEWEST_RAW_IMPRESSIONS)


def _counts(banner: Row, measure: Measure, impressions: float, logged: float, total: float) -> Row:
    return {
        "banner": banner["banner"],
        "measure": measure.value,
        "impressions": round(impressions),
        "raw_impressions": round(logged),
        "total": round(total) if measure is Measure.GIFTS else round(float(total), 2),
        "per_thousand": 1000 * total / impressions if impressions else None,
    }


def _verdict(result: Comparison) -> Row:
    return {"p_value": result.p_value, "verdict": result.verdict.value}
