"""A banner test in a terminal."""

from fr_assets.cli.output import print_rows, print_table, say
from fr_assets.pipelines.fundraising.comparison.banner_test import BannerTest
from fr_assets.pipelines.fundraising.comparison.statistics import Measure, Method
from fr_assets.pipelines.fundraising.comparison.verdicts import (
    conclusion,
    interval,
    left_out,
    outlook,
    overall_conclusion,
    warnings,
)
from fr_assets.text import formats

STYLES = {"good": "bold green", "warning": "bold yellow"}
LOOKS = {
    Method.FIXED: "For one look at a finished test. While it runs, use --method sequential.",
    Method.SEQUENTIAL: "Valid however often you look.",
}


def print_test(test: BannerTest, output: str) -> None:
    if output == "table":
        _print_tables(test)
    else:
        import pandas as pd

        print_rows(iter([pd.DataFrame([row for each in Measure for row in test.rows(each)], dtype=object)]), output)
    for sentence in left_out(test):
        say(sentence, stderr=output != "table")
    for warning in warnings(test):
        say(f"Warning: {warning}", "yellow", stderr=output != "table")


def _print_tables(test: BannerTest) -> None:
    say(f"{formats.span(*(hour.date() for hour in test.hours))}, against the control {test.control['banner']}")
    say(LOOKS[test.method], "dim")
    overall = overall_conclusion(test)
    say()
    say(overall.headline, STYLES.get(overall.tone, "bold"))
    if overall.detail:
        say(overall.detail)
    for measure, total in ((Measure.GIFTS, formats.count), (Measure.AMOUNT, formats.money)):
        say()
        if (headline := conclusion(test, measure).headline) != overall.headline:
            say(headline)
        if forecast := outlook(test, measure):
            say(forecast)
        print_table(
            [
                "banner",
                "impressions",
                "logged",
                f"amount {test.currency}".strip() if measure is Measure.AMOUNT else measure.value,
                "per 1,000",
                "lift",
                "95% interval",
                "verdict",
            ],
            [
                (
                    row["banner"],
                    formats.count(row["impressions"]),
                    formats.count(row["raw_impressions"]),
                    total(row["total"]),
                    "" if row["per_thousand"] is None else formats.rate(row["per_thousand"]),
                    "" if row["lift"] is None else formats.change(row["lift"]),
                    "" if row["lift_low"] is None else interval(row["lift_low"], row["lift_high"]),
                    row["verdict"],
                )
                for row in test.rows(measure)
            ],
        )
