"""A banner test in a terminal."""

from fr_assets.cli.output import print_rows, print_table, say
from fr_assets.pipelines.fundraising.comparison.statistics import Measure
from fr_assets.pipelines.fundraising.comparison.verdicts import BannerTest, interval
from fr_assets.text import formats


def print_test(test: BannerTest, output: str) -> None:
    if output == "table":
        _print_tables(test)
    else:
        import pandas as pd

        print_rows(iter([pd.DataFrame([row for each in Measure for row in test.rows(each)], dtype=object)]), output)
    for warning in test.warnings():
        say(f"Warning: {warning}", "yellow", stderr=output != "table")


def _print_tables(test: BannerTest) -> None:
    say(f"{formats.span(*test.days)}, against the control {test.control.banner}")
    for measure, total in ((Measure.GIFTS, formats.count), (Measure.AMOUNT, formats.money)):
        conclusion = test.conclusion(measure)
        say()
        say(conclusion.headline, "bold green" if conclusion.winner else "bold")
        if conclusion.detail:
            say(conclusion.detail)
        say()
        print_table(
            ["banner", "impressions", "logged", measure.value, "per 1,000", "lift", "95% interval", "verdict"],
            [
                (
                    row["banner"],
                    formats.count(row["impressions"]),
                    formats.count(row["raw_impressions"]),
                    total(row["total"]),
                    formats.rate(row["per_thousand"]),
                    "" if row["lift"] is None else formats.change(row["lift"]),
                    "" if row["lift_low"] is None else interval(row["lift_low"], row["lift_high"]),
                    row["verdict"],
                )
                for row in test.rows(measure)
            ],
        )
