"""Banner test: each banner of a campaign against the control."""

from collections.abc import Sequence

from fr_assets.pipelines.fundraising.comparison import selection, verdicts
from fr_assets.pipelines.fundraising.comparison.banner_test import BannerTest
from fr_assets.pipelines.fundraising.comparison.statistics import Measure, Method, Verdict
from fr_assets.pipelines.fundraising.exports import UNDER_A_LANGUAGE
from fr_assets.pipelines.fundraising.pages.campaigns import COUNTRY, IMPRESSIONS, LANGUAGE
from fr_assets.resources.table import Days
from fr_assets.text import formats
from fr_assets.text.formats import change, compact, count, moment, money, p_value, rate
from fr_assets.text.moments import HOUR
from fr_assets.web import charts
from fr_assets.web.page import (
    Choice,
    Field,
    Figure,
    Notice,
    Page,
    Period,
    Section,
    Tone,
    View,
    as_options,
    total,
)
from fr_assets.web.reader import Row

TONES: dict[str, Tone] = {
    Verdict.BETTER: "good",
    Verdict.WORSE: "bad",
    Verdict.TOO_FEW: "warning",
    Verdict.WITHHELD: "warning",
}
COLOURS = {Verdict.BETTER.value: charts.GREEN, Verdict.WORSE.value: charts.RED, Verdict.UNCLEAR.value: charts.GREY}
METHODS = {Method.SEQUENTIAL.value: "Still running", Method.FIXED.value: "Finished"}
LIFT = (Field("lift", "Lift", change), Field("lift_low", "95% low", change), Field("lift_high", "95% high", change))


def tested(view: View) -> dict[str, Days]:
    return selection.campaigns(view.reader)


def totals(view: View) -> list[Row]:
    return selection.banner_totals(view.reader) if view.values["campaign"] else []


def controls(view: View) -> dict[str, str]:
    return as_options(selection.likely_controls(view.rows(totals)))


def test(view: View) -> BannerTest | None:
    """Falls back to the default control if the chosen one was not shown in the selected country and days."""
    if not (shown := list(controls(view))):
        return None
    control = view.values["control"] if view.values["control"] in shown else shown[0]
    return selection.read_test(view.reader, view.rows(totals), control, Method(view.values["method"]))


def headline(view: View) -> Sequence[Figure | Notice]:
    if not (found := view.once(test)):
        return []
    overall, wanted, control = verdicts.overall_conclusion(found), view.values["control"], found.control["banner"]
    cautions = [f"{wanted} was not shown in this selection, so the control is {control}."] if wanted != control else []
    if found.method is Method.FIXED:
        cautions.append(
            "These verdicts hold for one look at a finished test, and not if it was stopped for its results."
        )
    remarks = [
        " ".join(filter(None, (verdicts.outlook(found, each) for each in Measure))),
        " ".join(verdicts.left_out(found)),
        UNDER_A_LANGUAGE if view.values["language"] else "",
    ]
    return [
        Notice(overall.headline, overall.tone, overall.detail, leading=True),
        *map(Notice, [*cautions, *verdicts.warnings(found)]),
        *(Notice(remark, "plain") for remark in remarks if remark),
        *figures(found),
    ]


def figures(found: BannerTest) -> list[Figure]:
    gifts, (first, last) = found.rows(Measure.GIFTS), found.hours
    if not (impressions := total(gifts, "impressions")):
        return []
    given, raised, hours = total(gifts, "total"), total(found.rows(Measure.AMOUNT), "total"), (last - first) // HOUR + 1
    in_currency = f"{rate(1000 * raised / impressions)} {found.currency}".strip()
    length = formats.plural(hours, "hour") if hours < 48 else formats.plural(round(hours / 24), "day")
    return [
        Figure("Impressions", compact(impressions), f"from {count(total(gifts, 'raw_impressions'))} logged"),
        Figure("Gifts", compact(given), f"{rate(1000 * given / impressions)} per 1,000 impressions"),
        Figure("Amount", compact(raised), f"{in_currency} per 1,000 impressions"),
        Figure("Compared over", length, formats.span(first.date(), last.date())),
    ]


def over_time(measure: Measure) -> Section:
    return Section(
        f"{measure}-over-time",
        f"Lift in {measure}, as it stood after each hour",
        lambda view: found.intervals_over_time(measure) if (found := view.once(test)) else [],
        (Field("hour", "Hour", moment), Field("banner", "Banner"), *LIFT),
        [charts.band("hour", "lift", "lift_low", "lift_high", "banner")],
        note="The 95% interval narrows as data comes in.",
        if_empty="Too little data so far.",
        half=True,
        folded=True,
    )


def measured(measure: Measure, title: str, its_total: Field, note: str) -> Section:
    return Section(
        measure.value,
        title,
        lambda view: found.rows(measure) if (found := view.once(test)) else [],
        (
            Field("banner", "Banner"),
            Field("verdict", "Verdict", tones=TONES),
            Field("per_thousand", "Per 1,000", rate),
            *LIFT,
            Field("p_value", "Adjusted p", p_value),
            its_total,
            IMPRESSIONS,
            Field("raw_impressions", "Logged", count),
        ),
        [charts.lifts("banner", COLOURS, by="verdict")],
        note=note,
        rows_shown=100,
    )


BANNER_TEST = Page(
    "banner-test",
    "Banner test",
    "Does a banner raise more than the control, or is the difference chance?",
    tables=selection.TABLES,
    period=Period(step=HOUR),
    filters=(
        Choice(
            "campaign",
            "Campaign",
            lambda view: as_options(list(view.once(tested))),
            everything=None,
            resets=["control", "country", "language", "method"],
            days=lambda view: view.once(tested),
        ),
        COUNTRY,
        LANGUAGE,
        Choice("control", "Control", controls, everything=None),
        Choice("method", "The test is", lambda view: METHODS, everything=None, closed=True),
    ),
    headline=headline,
    sections=(
        measured(
            Measure.GIFTS,
            "Gifts per 1,000 impressions",
            Field("total", "Gifts", count),
            "Lifts are worked out within each hour and country. The intervals allow for the sampling of impressions, "
            "and the verdicts also for the number of banners.",
        ),
        measured(
            Measure.AMOUNT,
            "Amount per 1,000 impressions",
            Field("total", "Amount", money),
            "Gifts vary in size, so these intervals are wider.",
        ),
        *map(over_time, Measure),
    ),
)
