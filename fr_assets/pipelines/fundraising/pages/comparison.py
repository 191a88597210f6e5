"""Banner test: each banner of a campaign against the control."""

from collections.abc import Sequence

from fr_assets.pipelines.fundraising.analysis.tables import PERFORMANCE_DAILY
from fr_assets.pipelines.fundraising.comparison.statistics import Measure, Verdict
from fr_assets.pipelines.fundraising.comparison.verdicts import BannerTest, banner_totals, campaigns, likely_controls
from fr_assets.pipelines.fundraising.pages.campaigns import COUNTRY, IMPRESSIONS
from fr_assets.resources.table import Days
from fr_assets.text import formats
from fr_assets.text.formats import change, compact, count, money, p_value, rate
from fr_assets.web import charts
from fr_assets.web.page import Choice, Field, Figure, Notice, Page, Period, Section, Tone, View, as_options
from fr_assets.web.reader import Row

TONES: dict[str, Tone] = {Verdict.BETTER: "good", Verdict.WORSE: "bad", Verdict.TOO_FEW: "warning"}
COLOURS = {Verdict.BETTER.value: charts.GREEN, Verdict.WORSE.value: charts.RED, Verdict.UNCLEAR.value: charts.GREY}


def tested(view: View) -> dict[str, Days]:
    return campaigns(view.reader)


def totals(view: View) -> list[Row]:
    return banner_totals(view.reader) if view.values["campaign"] else []


def controls(view: View) -> dict[str, str]:
    return as_options(likely_controls(view.rows(totals)))


def test(view: View) -> BannerTest | None:
    """Falls back to the default control if the chosen one was not shown in the selected country and days."""
    if not (shown := list(controls(view))):
        return None
    return BannerTest(view.rows(totals), view.values["control"] if view.values["control"] in shown else shown[0])


def headline(view: View) -> Sequence[Figure | Notice]:
    if not (found := view.once(test)):
        return []
    gifts, amount = found.conclusion(Measure.GIFTS), found.conclusion(Measure.AMOUNT)
    of_amount = (
        f"Also more money: {amount.detail}" if gifts.winner and gifts.winner == amount.winner else amount.headline
    )
    detail = f"{gifts.detail} {of_amount}" if found.others else ""
    first, last = found.days
    impressions, raw, given, raised = (
        sum(getattr(arm, name) for arm in found.arms) for name in ("impressions", "raw_impressions", "gifts", "amount")
    )
    wanted, control = view.values["control"], found.control.banner
    replaced = [f"{wanted} was not shown in this selection, so the control is {control}."] if wanted != control else []
    return [
        Notice(gifts.headline, "good" if gifts.winner else "plain", detail, leading=True),
        *map(Notice, [*replaced, *found.warnings()]),
        Figure("Impressions", compact(impressions), f"from {count(raw)} logged"),
        Figure("Gifts", compact(given), f"{rate(1000 * given / impressions)} per 1,000 impressions"),
        Figure("Amount", compact(raised), f"{rate(1000 * raised / impressions)} per 1,000 impressions"),
        Figure("Ran over", formats.plural((last - first).days + 1, "day"), formats.span(first, last)),
    ]


def measured(measure: Measure, title: str, total: Field, note: str) -> Section:
    return Section(
        measure.value,
        title,
        lambda view: found.rows(measure) if (found := view.once(test)) else [],
        (
            Field("banner", "Banner"),
            Field("verdict", "Verdict", tones=TONES),
            Field("per_thousand", "Per 1,000", rate),
            Field("lift", "Lift", change),
            Field("lift_low", "95% low", change),
            Field("lift_high", "95% high", change),
            Field("p_value", "Adjusted p", p_value),
            total,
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
    tables=(PERFORMANCE_DAILY,),
    period=Period(),
    filters=(
        Choice(
            "campaign",
            "Campaign",
            lambda view: as_options(list(view.once(tested))),
            everything=None,
            resets=["control", "country"],
            days=lambda view: view.once(tested),
        ),
        COUNTRY,
        Choice("control", "Control", controls, everything=None),
    ),
    headline=headline,
    sections=(
        measured(
            Measure.GIFTS,
            "Gifts per 1,000 impressions",
            Field("total", "Gifts", count),
            "The intervals allow for the sampling of impressions, and the verdicts also for the number of banners.",
        ),
        measured(
            Measure.AMOUNT,
            "Amount per 1,000 impressions",
            Field("total", "Amount", money),
            "Gifts vary in size, so these intervals are wider.",
        ),
    ),
)
