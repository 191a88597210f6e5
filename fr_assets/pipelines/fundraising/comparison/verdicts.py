"""A banner test in words: its verdicts, how much longer it needs, and what weakens it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from math import ceil, inf

from fr_assets.pipelines.fundraising.comparison.banner_test import INHERITED_WEIGHT, BannerTest, is_stray
from fr_assets.pipelines.fundraising.comparison.statistics import (
    Measure,
    Method,
    Verdict,
    growth_needed,
    split_is_uneven,
)
from fr_assets.text import formats
from fr_assets.text.sentences import listed
from fr_assets.web.page import Tone
from fr_assets.web.reader import Row

MORE = {Measure.GIFTS: "more gifts", Measure.AMOUNT: "more money"}
LESS = {Measure.GIFTS: "fewer gifts", Measure.AMOUNT: "less money"}
# The smallest lift that is taken to be worth waiting for.
WORTHWHILE_LIFT = 0.1
LONGEST_FORECAST_HOURS = 60 * 24


@dataclass(frozen=True)
class Conclusion:
    headline: str
    detail: str = ""
    tone: Tone = "plain"


def overall_conclusion(test: BannerTest) -> Conclusion:
    """Green only for a banner that wins on gifts or on money, and is not behind on the other."""
    gifts, amount = (conclusion(test, each) for each in Measure)
    if not test.others:
        return gifts
    candidates: list[tuple[Row, Row]] = []
    for won, other in ((Measure.GIFTS, Measure.AMOUNT), (Measure.AMOUNT, Measure.GIFTS)):
        by_name = {row["banner"]: row for row in test.rows(other)}
        candidates += [(row, by_name[row["banner"]]) for row in _with_verdict(test, won, Verdict.BETTER)]
    if not test.covered_until:
        return Conclusion("No donations export is loaded, so there are no gifts to compare.")
    if not candidates and _with_verdict(test, Measure.AMOUNT, Verdict.WORSE):
        return Conclusion(amount.headline, gifts.headline)
    if not candidates:
        return Conclusion(gifts.headline, f"{gifts.detail} {amount.headline}")
    winner, besides = min(candidates, key=lambda each: (each[1]["verdict"] == Verdict.WORSE, _is_behind(each[1])))
    name, more, other = winner["banner"], MORE[winner["measure"]], Measure(besides["measure"])
    if besides["verdict"] in (Verdict.BETTER, Verdict.WORSE):
        lead = f"Also {MORE[other]}" if besides["verdict"] == Verdict.BETTER else LESS[other].capitalize()
    else:
        lead = "Money is undecided" if other is Measure.AMOUNT else "Gifts are undecided"
    figures = f"{besides['verdict'].lower()}." if besides["lift_low"] is None else _lift_in_words(besides)
    detail = f"{_lift_in_words(winner)} {lead}: {figures}{_other_winners(test, winner)}"
    if _is_behind(besides):
        perhaps = "" if besides["verdict"] == Verdict.WORSE else "perhaps "
        return Conclusion(f"{name} brings {more} than the control, but {perhaps}{LESS[other]}.", detail, "warning")
    return Conclusion(f"{name} brings {more} than the control.", detail, "good")


def conclusion(test: BannerTest, measure: Measure) -> Conclusion:
    if not test.others:
        return Conclusion("Only one banner was shown, so there is nothing to compare.")
    if better := _with_verdict(test, measure, Verdict.BETTER):
        headline = f"{better[0]['banner']} brings {MORE[measure]} than the control."
        return Conclusion(headline, _lift_in_words(better[0]) + _other_winners(test, better[0]))
    if worse := [row["banner"] for row in _with_verdict(test, measure, Verdict.WORSE)]:
        return Conclusion(f"The control brings {MORE[measure]} than {listed(worse)}.", "No banner is shown to beat it.")
    if _with_verdict(test, measure, Verdict.WITHHELD):
        return Conclusion("There is no verdict on money while amounts are withheld.")
    if not _with_verdict(test, measure, Verdict.UNCLEAR):
        headline = f"There is too little data to say which banner brings {MORE[measure]}."
        return Conclusion(headline, "Each needs about 5 gifts and 10 logged impressions, at the same times and places.")
    headline = f"No banner clearly brings {MORE[measure]} than the control."
    return Conclusion(headline, "Differences of this size can be chance.")


def outlook(test: BannerTest, measure: Measure) -> str | None:
    """Roughly how much longer a running test needs, for the undecided banner that is furthest ahead."""
    if test.method is Method.FIXED or not (undecided := _with_verdict(test, measure, Verdict.UNCLEAR)):
        return None
    row = undecided[0]
    banner = next(each for each in test.others if each["banner"] == row["banner"])
    history, evidence = test.history(banner, measure), test.evidence(banner, measure)
    hours_so_far = (max(history) - min(history)) / timedelta(hours=1) + 1

    def wait(lift: float) -> str:
        hours = hours_so_far * (growth_needed(evidence, lift, len(test.others)) - 1)
        if hours > LONGEST_FORECAST_HOURS:
            return "over two months more"
        number, unit = (max(ceil(hours), 1), "hour") if hours < 48 else (round(hours / 24), "day")
        return f"about {formats.plural(number, f'more {unit}')}"

    subject, lift = f"a verdict on {measure} for {row['banner']}", row["lift"]
    if lift is None:
        return f"At this pace, {subject} needs {wait(WORTHWHILE_LIFT)} if the true lift is {WORTHWHILE_LIFT:.0%}."
    sentence = f"At this pace, {subject} needs {wait(lift)} if its lift stays at {formats.change(lift)}"
    if max(-row["lift_low"], inf if row["lift_high"] is None else row["lift_high"]) < WORTHWHILE_LIFT:
        return f"{sentence}. A difference of {WORTHWHILE_LIFT:.0%} is already ruled out."
    return f"{sentence}, and {wait(WORTHWHILE_LIFT)} if the true lift is {WORTHWHILE_LIFT:.0%}."


def warnings(test: BannerTest) -> Iterator[str]:
    rows = test.rows(Measure.GIFTS)
    if split_is_uneven([test.evidence(each, Measure.GIFTS) for each in test.others]):
        total = sum(row["impressions"] for row in rows)
        shares = listed([f"{row['banner']} {formats.percent(row['impressions'] / total)}" for row in rows])
        yield (
            f"The split of traffic is uneven: {shares}. "
            "Unless that was meant, their audiences or the rates at which browsers report may differ."
        )
    if unseen := [row["banner"] for row in test.totals if row["gifts"] and not row["impressions"]]:
        yield f"Left out, since they have gifts but no impressions: {listed(unseen)}."
    if withheld := [f"{row['withheld_gifts']:,} of {row['banner']}" for row in test.totals if row["withheld_gifts"]]:
        yield f"Gifts whose amounts are withheld: {listed(withheld)}. `fr-assets status` says what they lack."
    unplaced = sum(row["gifts_without_country"] for row in test.totals)
    if unplaced and not any(row["impressions_without_country"] for row in test.totals):
        yield f"Left out, since the export gives them no country: {formats.plural(unplaced, 'gift')}."
    if any(row["inherited"] for row in test.totals):
        yield f"Some impressions are inherited. They are taken to be from a sample of 1 in {INHERITED_WEIGHT}."


def left_out(test: BannerTest) -> Iterator[str]:
    """What the selection holds and the test does not use."""
    if not test.others:
        return
    if uncovered := round(sum(row["uncovered_impressions"] for row in test.totals)):
        end = f"Its last row is of {formats.moment(test.covered_until)}" if test.covered_until else "None is loaded"
        yield f"Left out, since the donations export does not cover their hours: {_counted(uncovered)}. {end}."
    parts = []
    for banner in test.others:
        pair = test.evidence(banner, Measure.GIFTS)
        of_control = test.control["banner"] + (f" (against {banner['banner']})" if len(test.others) > 1 else "")
        sides = (
            (of_control, test.control, pair.shown_0, pair.gifts_0),
            (banner["banner"], banner, pair.shown_1, pair.gifts_1),
        )
        # Beside a stray banner, nearly all of the control would be listed.
        for name, whole, shown, gifts in sides[1:] if is_stray(banner, test.control["impressions"]) else sides:
            unused = round(whole["impressions"] - whole["uncovered_impressions"] - shown), round(whole["gifts"] - gifts)
            if any(unused):
                parts.append(f"{_counted(unused[0])} and {formats.plural(unused[1], 'gift')} of {name}")
    if parts:
        yield f"Left out, from hours and countries in which the two did not run side by side: {listed(parts, most=8)}."


def interval(low: float | None, high: float | None) -> str:
    if low is None:
        return formats.MISSING
    return f"{formats.change(low)} or more" if high is None else f"{formats.change(low)} to {formats.change(high)}"


def _counted(impressions: int) -> str:
    return formats.plural(impressions, "impression")


def _with_verdict(test: BannerTest, measure: Measure, verdict: Verdict) -> list[Row]:
    """The largest lift first."""
    rows = [row for row in test.rows(measure) if row["verdict"] == verdict]
    return sorted(rows, key=lambda row: -inf if row["lift"] is None else -row["lift"])


def _is_behind(row: Row) -> bool:
    """Also without enough data to tell."""
    return row["lift_low"] is None or (row["lift"] or 0) < 0


def _other_winners(test: BannerTest, winner: Row) -> str:
    won = Measure(winner["measure"])
    [other] = set(Measure) - {won}
    losers = {row["banner"] for row in _with_verdict(test, other, Verdict.WORSE)}
    rest = [row["banner"] for row in _with_verdict(test, won, Verdict.BETTER) if row["banner"] != winner["banner"]]
    rest = [f"{name} (but {LESS[other]})" if name in losers else name for name in rest]
    return (
        f" Also {MORE[won]} than the control: {listed(rest)}. Winners are not tested against each other."
        if rest
        else ""
    )


def _lift_in_words(row: Row) -> str:
    lift = "The control has none" if row["lift"] is None else f"{formats.change(row['lift'])} per impression"
    return f"{lift} (95% interval {interval(row['lift_low'], row['lift_high'])})."
