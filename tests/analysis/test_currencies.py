"""Amounts in different currencies are converted or withheld, and never added as they stand."""

from decimal import Decimal

import pytest

from tests.analysis.files import HEADER
from tests.site import Site, problems

TOTALS = "SELECT sum(gifts), sum(amount), sum(withheld_gifts) FROM banner_performance_daily"
RATES = "day,currency,rate"


def gift(number, rest, day="12-02"):
    return f"2025-{day} 10:00:00,B_cnt.no-LP.cc,C1,sitenotice,US,{number},{rest}"


def test_amounts_follow_the_setting_and_the_rates(tmp_path):
    site = Site(tmp_path)
    site.put("donations-1.csv", [f"{HEADER},currency", gift(101, "10.00,USD"), gift(102, "1500,JPY")])
    assert "set `currency` under [analysis]" in problems(site.run())["no_amount_withheld"]
    assert site.rows(TOTALS) == [(2, 0, 2)]

    site.settings["analysis"] = {"currency": "usd"}
    site.put("exchange-rates-1.csv", [RATES, "2025-11-30,JPY,0.005", "2025-12-03,JPY,0.009"])
    assert "add lines such as 2025-12-02,JPY,RATE" in problems(site.run())["no_amount_withheld"]
    assert site.rows(TOTALS) == [(2, 10, 1)]

    site.put("exchange-rates-2.csv", [RATES, "2025-12-02,JPY,0.00641"])
    site.put("exchange-rates-0.csv", [RATES, "2025-12-02,JPY,0.5"])
    assert problems(site.run()) == {}
    assert site.rows(TOTALS) == [(2, Decimal("19.62"), 0)]
    assert site.rows("SELECT currency, original_amount, total_amount FROM donations ORDER BY 1") == [
        ("JPY", 1500, Decimal("9.62")),
        ("USD", 10, 10),
    ]

    site.settings["analysis"]["max_rate_age_days"] = 2
    site.run(retract=("exchange-rates-0.csv", "exchange-rates-2.csv"))
    assert site.rows(TOTALS) == [(2, Decimal("17.50"), 0)]


def test_one_currency_needs_no_setting_until_another_comes(tmp_path):
    site = Site(tmp_path)
    site.put("donations-1.csv", [HEADER, gift(101, '"3.000,00 EUR"'), gift(102, '"1 200,50 €"'), gift(103, "4")])
    site.put("donations-2.csv", [f"{HEADER},Currency Code", gift(104, "8,Euro")])
    assert problems(site.run()) == {}
    assert site.rows(TOTALS) == [(4, Decimal("4212.50"), 0)]
    site.put("donations-3.csv", [f"{HEADER} (GBP)", gift(105, "16", day="03-01")])
    assert "no_amount_withheld" in problems(site.run())
    assert site.rows(TOTALS) == [(5, 0, 5)]


RATE_FILES = {
    "german": ["Kurse;;", "Date;Currency;Rate", ";;", "2.12.2025;€;1,25"],
    "thousandths": [RATES, "2025-12-02,gbp,1.750"],
    "twice": [RATES, "2025-12-02,CHF,1.1", "2025-12-02,CHF,1.2"],
    "hundreds": [f"{RATES},Units", "2025-12-02,JPY,0.64,100"],
    "bad": [RATES, "2025-12-02,SEK,0", "2025-12-02,NOK,-1", "2025-12-02,,1", "someday,DKK,1", "2025-12-02,CAD,0.9"],
}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("currencies"), analysis={"currency": "CAD"})
    amounts = ["$4,", "$4,CAD", "4 €,", "£4,", "$4,AUD", "¥4,", "4,"]
    site.put("donations-1.csv", [f"{HEADER},currency", *(gift(n, rest) for n, rest in enumerate(amounts))])
    site.put("donations-2.csv", [f"{HEADER},original_amount,original_currency", gift(7, "4,400,JPY")])
    site.put("donations-3.csv", [f"{HEADER},currency", gift(8, "4,EUR"), gift(8, "-1,EUR", "12-20"), gift(9, "4,")])
    site.put("donations-4.csv", [f"{HEADER}_cad,currency", gift(10, "4,JPY")])
    site.put("donations-5.csv", [HEADER, gift(2, "4")])
    for name, lines in RATE_FILES.items():
        site.put(f"exchange-rates-{name}.csv", lines)
    return site.run(may_fail=True)


def test_only_what_is_certain_is_converted(report):
    amounts = [amount for (amount,) in report.site.rows("SELECT total_amount FROM donations ORDER BY contribution_id")]
    assert amounts == [4, 4, 5, 7, None, None, None, 4, Decimal("3.75"), None, 4]


@pytest.mark.parametrize(
    ("check", "text"),
    [
        ("no_amount_withheld", "for want of a rate for AUD"),
        ("no_amount_withheld", "since ¥ does not name one currency"),
        ("no_amount_withheld", "(see donations-1.csv line 8), for an empty currency"),
        ("no_file_refused", "on line 3, CHF has another rate for 2025-12-02 than on line 2"),
        ("no_file_refused", "its column Units may change what a rate means"),
        ("few_invalid_lines", "exchange-rates-bad.csv: 4 of 6 lines are invalid"),
        ("rates_fit_the_currency", "exchange-rates-bad.csv gives CAD a rate other than 1"),
    ],
)
def test_the_rest_is_on_the_health_record(report, check, text):
    assert text in problems(report)[check]


@pytest.mark.parametrize(
    ("currency", "gifts", "rates", "is_doubted"),
    [
        ("USD", "10,USD 1500,JPY", "02,JPY,156.2", True),
        ("USD", "1500,JPY", "02,JPY,156.2", True),
        ("JPY", "1500,JPY 10,USD", "02,USD,0.0064", True),
        ("USD", "10,USD", "02,SEK,0.1 03,SEK,10", True),
        ("USD", "10,USD 1500,JPY 5000,EUR", "02,JPY,0.0064 02,EUR,1.16", False),
        ("JPY", "1500,JPY 10,USD", "02,USD,156.2", False),
    ],
)
@pytest.mark.thorough
def test_a_rate_that_is_the_wrong_way_round_is_a_warning(tmp_path, currency, gifts, rates, is_doubted):
    site = Site(tmp_path, analysis={"currency": currency})
    site.put("exchange-rates.csv", [RATES, *(f"2025-12-{each}" for each in rates.split())])
    site.run()
    site.put("donations.csv", [f"{HEADER},currency", *(gift(n, rest) for n, rest in enumerate(gifts.split(), 1))])
    assert list(problems(site.run())) == ["rates_are_plausible"] * is_doubted
