"""The banner test from files to words, on the command line and on the page."""

import json
from itertools import count

import pytest
from click.testing import CliRunner

from fr_assets.cli import cli
from tests.events import banner, banner_file
from tests.reports.conftest import serving
from tests.reports.reading import downloaded, words
from tests.site import Site

HEADER = "id,ts,utm_source,utm_campaign,utm_medium,country,contribution_id,total_amount,language"
# Campaign, banner, hour of 5 December, country, logged impressions (one in ten), gifts, and the amount of each.
CELLS = [
    *(("late", "B_cnt", 3, "US", 600, 30, 10), ("late", "B_cnt", 18, "US", 600, 90, 10)),
    ("late", "B_new", 18, "US", 600, 90, 10),
    *(("abroad", "B_cnt", 10, "US", 200, 40, 10), ("abroad", "B_cnt", 10, "IN", 900, 9, 10)),
    ("abroad", "B_new", 10, "US", 200, 40, 10),
    *(("cheap", "B_cnt", 10, "US", 900, 100, 20), ("cheap", "B_new", 10, "US", 900, 220, 1)),
    *(("thin", "B_cnt", 10, "US", 900, 100, 10), ("thin", "B_new", 10, "US", 900, 220, 4.4)),
    *(("poor", "B_cnt", 10, "US", 900, 100, 20), ("poor", "B_new", 10, "US", 900, 105, 2)),
    *(("both", "B_cnt", 10, "US", 900, 100, 20), ("both", "cheap", 10, "US", 900, 250, 1)),
    *(("both", "good", 10, "US", 900, 200, 20), ("both", "good", 10, "", 0, 3, 20)),
    *(("rich", "B_cnt", 10, "US", 900, 100, 10), ("rich", "B_new", 10, "US", 900, 105, 30)),
    *(("stray", "A_cnt", 10, "US", 3, 0, 0), ("stray", "B", 10, "US", 99, 9, 10), ("stray", "C", 10, "US", 100, 9, 10)),
    *(("holdout", "A", 10, "US", 500, 0, 0), ("holdout", "Z_Ctrl", 10, "US", 20, 0, 0)),
    *(
        ("ahead", name, hour, "US", 400, gifts, 10)
        for name, gifts in (("B_cnt", 50), ("B_new", 70))
        for hour in (17, 18)
    ),
    # After the export's last row.
    *(("ahead", "B_cnt", 19, "US", 100, 0, 0), ("ahead", "B_new", 19, "US", 300, 0, 0)),
    *(("apart", "B_cnt", 10, "US", 50, 9, 10), ("apart", "B_new", 11, "US", 50, 9, 10)),
    ("apart", "B_typo", 11, "US", 0, 2, 10),
]


@pytest.fixture(scope="module")
def tested(tmp_path_factory):
    site, events, rows, ids = Site(tmp_path_factory.mktemp("tested")), [], [HEADER], count(1)
    for campaign, name, hour, country, logged, gifts, amount in CELLS:
        events += logged * [banner(f"2025-12-05T{hour:02}:10:00Z", campaign=campaign, banner=name, country=country)]
        for number in [next(ids) for _ in range(gifts)]:
            source = f"{name}.no-LP.cc,{campaign},sitenotice"
            rows.append(f"{number},2025-12-05 {hour:02}:20:00,{source},{country},{number},{amount},en")
    site.put(banner_file("20251205-200000"), events)
    site.put("donations-1.csv", rows)
    site.run()
    return site


@pytest.fixture(scope="module")
def pages(tested):
    with serving(tested) as client:
        yield client


def compare(site, *arguments):
    return CliRunner().invoke(cli, ["compare", *arguments], env={"FR_HOME": str(site.folder), "COLUMNS": "200"})


def gift_rows(site, *arguments):
    return [
        row for row in json.loads(compare(site, *arguments, "--format", "json").stdout) if row["measure"] == "gifts"
    ]


@pytest.mark.parametrize("method", ["fixed", "sequential"])
@pytest.mark.parametrize(
    ("campaign", "rate", "unused"),
    [("late", 15, "6,000 impressions and 30 gifts of B_cnt"), ("abroad", 20, "9,000 impressions and 9 gifts of B_cnt")],
)
def test_only_hours_and_countries_in_which_both_ran_are_compared(tested, campaign, rate, unused, method):
    control, other = gift_rows(tested, campaign, "--method", method)
    assert (control["per_thousand"], other["per_thousand"]) == (rate, rate)
    assert (other["lift"], other["verdict"]) == (0, "No clear difference")
    text = compare(tested, campaign).stdout
    assert f"in which the two did not run side by side: {unused}." in text
    assert "uneven" not in text


def test_banners_that_never_ran_together_get_no_verdict(tested, pages):
    assert gift_rows(tested, "apart")[1]["verdict"] == "Too little data"
    for text in (compare(tested, "apart").stdout, words(pages, "banner-test", campaign="apart")):
        assert "500 impressions and 9 gifts of B_new" in text
        assert "gifts but no impressions: B_typo" in text


def test_hours_that_the_export_does_not_cover_yet_are_left_out(tested):
    assert [row["per_thousand"] for row in gift_rows(tested, "ahead")] == [12.5, 17.5]
    assert (
        "cover their hours: 4,000 impressions. Its last row is of 2025-12-05 18:20." in compare(tested, "ahead").stdout
    )


def test_from_and_to_take_an_hour(tested, pages):
    assert gift_rows(tested, "ahead", "--from", "2025-12-05T18")[1]["total"] == 70
    assert gift_rows(tested, "ahead", "--from", "2025/12/5", "--to", "2025-12-05 17:00")[1]["total"] == 70
    assert compare(tested, "ahead", "--from", "2025-12-05T18", "--to", "2025-12-05T17").exit_code == 2
    assert "not a day such as" in compare(tested, "ahead", "--to", "noon").stderr
    assert downloaded(pages, "banner-test/gifts", campaign="ahead", to="2025-12-05T17")[1][7] == "70"


def test_the_page_is_sequential_unless_the_test_is_finished(tested, pages):
    """140 gifts against 100 give z = 2.3: enough for one look, and not for many."""
    assert [gift_rows(tested, "ahead", *flags)[1]["verdict"] for flags in ((), ("--method", "sequential"))] == [
        "Better",
        "No clear difference",
    ]
    running = words(pages, "banner-test", campaign="ahead")
    assert "No banner clearly brings more gifts" in running
    # Twice the data gives z = 3.2, and the boundary is at 3.1.
    assert "a verdict on gifts for B_new needs about 2 more hours if its lift stays at +40.0%" in running
    assert "B_new brings more gifts" in words(pages, "banner-test", campaign="ahead", method="fixed")
    (*_, low, high), (*_, later_low, later_high) = downloaded(pages, "banner-test/gifts-over-time", campaign="ahead")
    assert float(low) < float(later_low) < 0.4 < float(later_high) < float(high)


@pytest.mark.parametrize(
    ("campaign", "tone", "headline"),
    [
        ("cheap", "warning", "B_new brings more gifts than the control, but less money."),
        ("thin", "warning", "B_new brings more gifts than the control, but perhaps less money."),
        ("poor", "plain", "The control brings more money than B_new."),
        ("rich", "good", "B_new brings more money than the control."),
    ],
)
def test_the_headline_weighs_gifts_and_money(tested, pages, campaign, tone, headline):
    assert (
        f'<div class="notice {tone} leading">\n  <p>{headline}' in pages.get(f"/banner-test?campaign={campaign}").text
    )
    assert headline in compare(tested, campaign).stdout


def test_a_second_winner_that_loses_money_is_named_as_such(tested):
    text = compare(tested, "both").stdout
    assert "good brings more gifts than the control." in text
    assert "cheap (but less money)" in text
    assert "the export gives them no country: 3 gifts" in text


def test_a_stray_banner_is_no_control_whatever_its_name(tested):
    assert [gift_rows(tested, each)[0]["banner"] for each in ("stray", "holdout")] == ["B", "Z_Ctrl"]
    assert "uneven" not in compare(tested, "stray").stdout


def test_a_language(tested, pages):
    assert gift_rows(tested, "rich", "--language", "EN")[1]["total"] == 105
    assert compare(tested, "rich", "--language", "de").exit_code == 1
    assert "only if their export has a language column" in words(pages, "banner-test", campaign="rich", language="en")


def test_amounts_that_lack_a_rate_are_told(site):
    site.settings["analysis"] = {"currency": "USD"}
    site.put(banner_file("20251205-200000"), [banner("2025-12-05T10:10:00Z", banner=name) for name in ("A", "B")])
    site.put("donations.csv", [f"{HEADER},currency", "1,2025-12-05 10:20,A,C1,sitenotice,JP,1,1500,ja,JPY"])
    site.run()
    text = compare(site, "C1").stdout
    assert "There is no verdict on money while amounts are withheld" in text
    assert "Gifts whose amounts are withheld: 1 of A." in text
    assert "amount USD" in text


def test_an_hour_that_the_banners_shared_only_in_part_is_left_out(site):
    shown = {("B_cnt", 5): 100, ("B_cnt", 45): 50, ("B_new", 45): 50}
    events = [
        banner(f"2025-12-05T18:{minute:02}:00Z", banner=name) for (name, minute), n in shown.items() for _ in range(n)
    ]
    site.put(banner_file("20251205-190000"), events)
    site.run()
    assert "No donations export is loaded" in compare(site, "C1").stdout
    site.put("donations.csv", [HEADER, *(f"{n},2025-12-05 18:06,B_cnt,C1,sitenotice,US,{n},5,en" for n in range(90))])
    site.run()
    assert gift_rows(site, "C1")[1]["verdict"] == "Too little data"
    assert "1,500 impressions and 90 gifts of B_cnt" in compare(site, "C1").stdout
