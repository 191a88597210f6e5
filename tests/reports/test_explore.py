"""Explore's figures against sums over the events themselves, and what it says of a view that it cannot give."""

import csv
import html
import random
import re
from collections import defaultdict
from datetime import datetime, timedelta

import pytest

from fr_assets.pipelines.fundraising.activity.tables import BANNER_ACTIVITY
from fr_assets.pipelines.fundraising.explore import answer
from fr_assets.pipelines.fundraising.explore.rollups import stretches
from fr_assets.pipelines.fundraising.explore.vocabulary import DIMENSIONS
from tests.events import banner, banner_file
from tests.reports.activity import NEWEST, NO_EVENTS_ON, NONE, ODD_NAME, activity_site, events
from tests.reports.conftest import serving
from tests.reports.reading import table, words

MINUTE, HOUR, DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)
OTHERS = "(all others)"
SPLITS = "campaign banner country region bucket logged_in test_identifiers banner_count banner.colour".split()
MEASURES = {
    "impressions": lambda some: sum(each["weight"] for each in some if each["shown"]),
    "page_views": lambda some: sum(each["weight"] for each in some),
    "not_shown": lambda some: sum(each["weight"] for each in some if not each["shown"]),
    "logged_requests": len,
    "share_shown": lambda some: MEASURES["impressions"](some) / MEASURES["page_views"](some) if some else None,
}
STARTS = {
    "minute": lambda at: f"{at:%F %R}:00",
    "hour": lambda at: f"{at:%F %H}:00:00",
    "day": lambda at: f"{at:%F}",
    "week": lambda at: f"{at - at.weekday() * DAY:%F}",
    "month": lambda at: f"{at:%Y-%m}-01",
}


@pytest.fixture(scope="module")
def explore(tmp_path_factory):
    with serving(activity_site(tmp_path_factory.mktemp("explore"))) as client:
        yield client


def download(client, section, **filters):
    reply = client.get(f"/explore/{section}.csv", params=filters)
    assert reply.status_code == 200, reply.text
    return list(csv.DictReader(reply.content.decode("utf-8-sig").splitlines()))


def number(cell):
    return None if cell == "" else pytest.approx(float(cell), abs=1e-3)


def random_view(rng):
    """An address, a test of whether an event passes its filters, and how far back it compares."""
    step = rng.choice(list(STARTS))
    grain = rng.choice([MINUTE, HOUR] if step == "minute" else [MINUTE, HOUR, DAY])
    start = datetime(2025, 11, 28) + grain * rng.randrange(2 * DAY // grain)
    length = grain * rng.randint(1, (5 * HOUR if step == "minute" else 3 * DAY) // grain)
    address = {"from": f"{start:%FT%R}", "to": f"{start + length - MINUTE:%FT%R}", "every": step}
    address |= {"measure": rng.choice(list(MEASURES)), "compare": rng.choice(["", "previous", "previous", "day"])}
    address |= dict(zip(("split", "then"), rng.sample(SPLITS, rng.randint(0, 2)), strict=False))
    tests = []
    for name in rng.sample(SPLITS, rng.randint(0, 2)):
        known = sorted({each[name].lower() for _, each in events() if each["at"].date() == start.date()})
        values = rng.sample(known, min(rng.randint(1, 2), len(known)))
        part, excluded = rng.choice(["", "", "2"]) * ("2" in "".join(known)), rng.random() < 0.4
        address |= {name: values, f"{name}_has": part, f"{name}_is": "not" * excluded}
        tests.append((name, values, part, excluded))

    def passes(event):
        return all((event[n].lower() in v or bool(part and part in event[n])) != out for n, v, part, out in tests)

    previous = length if length <= DAY else DAY * -(-length // DAY)
    return address, start, length, passes, {"": None, "previous": previous, "day": DAY}[address["compare"]]


@pytest.mark.parametrize("seed", range(40))
def test_any_view_gives_the_sums_of_its_events(explore, seed):
    address, start, length, passes, shift = random_view(random.Random(seed))
    measure, step = address["measure"], STARTS[address["every"]]
    splits = [address[name] for name in ("split", "then") if name in address]
    columns = {measure: timedelta()} | ({"earlier": shift} if shift else {})

    def key(row):
        return tuple(row[name].lower().removeprefix("'") for name in splits)

    totals, series = download(explore, "totals", **address), download(explore, "over-time", **address)
    lines = {key(row) for row in series} - {(OTHERS, OTHERS)[: len(splits) or 1]}
    groups, points = defaultdict(list), defaultdict(list)
    for column, back in columns.items():
        for _, event in events():
            counts = measure == "share_shown" or MEASURES[measure]([event])
            if counts and start <= event["at"] + back < start + length and passes(event):
                groups[column, key(event)].append(event)
                line = key(event) if key(event) in lines else (OTHERS,) * len(splits)
                points[column, step(event["at"] + back), line].append(event)

    assert sorted(map(key, totals)) == sorted({name for _, name in groups})
    size = MEASURES["page_views" if measure == "share_shown" else measure]
    sizes = {key(row): round(max(size(groups[column, key(row)]) for column in columns), 2) for row in totals}
    assert sorted(sizes[line] for line in lines) == sorted(sizes.values())[-5:]
    times = {step(start + MINUTE * each) for each in range(length // MINUTE)}
    assert sorted((row["time"], key(row)) for row in series) == sorted(
        (time, line) for time in times for line in {line for _, _, line in points}
    )
    for column in columns:
        assert [number(row[column]) for row in totals] == [
            MEASURES[measure](groups[column, key(row)]) for row in totals
        ]
        wanted = [MEASURES[measure](points[column, row["time"], key(row)]) for row in series]
        assert [number(row[column]) for row in series] == wanted
    for row in [*totals, *series] if shift else []:
        if row[measure] and row["earlier"]:
            now, earlier = float(row[measure]), float(row["earlier"])
            assert number(row["difference"]) == now - earlier
            assert number(row["change"]) == (now / earlier - 1 if earlier else None)


def test_every_column_of_banner_activity_is_a_dimension_and_adds_up(explore):
    assert set(DIMENSIONS) == set(BANNER_ACTIVITY.column_names) - {"day", "minute", "raw_requests", "requests"}
    for name in DIMENSIONS:
        rows = download(explore, "totals", split=name, measure="logged_requests", **{"from": "2025-11-01"})
        assert sum(int(row["logged_requests"]) for row in rows) == len(events()), name


def test_values_beyond_the_largest_are_one_row(explore, monkeypatch):
    monkeypatch.setattr(answer, "MOST_VALUES", 2)
    rows = download(explore, "totals", split="country", measure="logged_requests", **{"from": "2025-11-01"})
    countries = [each["country"] for _, each in events()]
    us, gb = countries.count("US"), countries.count("GB")
    assert [(row["country"], int(row["logged_requests"])) for row in rows] == [
        *(("US", us), ("GB", gb)),
        (OTHERS, len(countries) - us - gb),
    ]


def test_months_are_read_by_day_but_for_their_ragged_ends():
    start, stop = datetime(2025, 9, 1, 22, 30), datetime(2025, 12, 1, 1, 5)

    def read(*columns):
        return [(rollup.table.name, end - first) for rollup, first, end in stretches(start, stop, columns)]

    assert read("campaign", "device") == [
        ("banner_activity", 30 * MINUTE),
        ("banner_activity_hourly", HOUR),
        ("banner_activity_daily", 90 * DAY),
        ("banner_activity_hourly", HOUR),
        ("banner_activity", 5 * MINUTE),
    ]
    assert read("region")[1] == ("banner_slices_hourly", 90 * DAY + 2 * HOUR)


def test_time_that_is_not_loaded_is_named(explore):
    day = {"from": "2025-12-03", "to": "2025-12-03", "every": "hour"}
    assert download(explore, "over-time", **day)[-1]["time"] == "2025-12-03 11:00:00"
    last = download(explore, "over-time", compare="day", **day)[-1]
    assert (last["time"], last["impressions"], last["change"]) == ("2025-12-03 23:00:00", "", "")
    page = explore.get("/explore", params=day | {"compare": "previous"}).text
    assert f"loaded up to {NEWEST:%F %R} UTC, while the earlier period counts in full" in page
    said = explore.get(html.unescape(re.search(r'href="([^"]*)">Compare both', page)[1])).text
    assert ("2025-12-02 00:00 to 2025-12-02 11:59" in said, "loaded up to" in said) == (True, False)
    said = words(explore, "explore", compare="day", **{"from": "2025-11-28", "to": "2025-11-28"})
    assert f"In the earlier period, no banner activity at all is loaded for {NO_EVENTS_ON}" in said


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ({"every": "minute", "from": "2025-11-01"}, "the most is 10,000. Choose a longer step of time or a shorter"),
        ({"every": "minute", "from": "2025-12-01", "split": "country"}, "fewer lines"),
        ({"split": "banner.size"}, "“split” must be one of campaign, banner"),
        ({"measure": "1; DROP"}, "“measure” must be one of impressions"),
        ({"country": "US", "country_is": "maybe"}, "“country_is” must be"),
        ({"filter": "shoe"}, "“filter” must"),
        ({"from": "0001-01-01", "compare": "day", "country": "US"}, "must be days of this century"),
        ({"sort": "totals.country"}, "“sort” must name"),
    ],
)
def test_a_view_that_cannot_be_given_says_why_above_the_form(explore, address, message):
    said = words(explore, "explore", 400, **address)
    assert message in said
    assert "Split by" in said
    assert explore.get("/explore/over-time.csv", params=address).status_code == 400


def test_an_unknown_filter_or_value_is_named(explore):
    assert "no filter “colour”" in words(explore, "explore", colour="blue")
    assert explore.get("/explore/totals.csv?colour=blue").status_code == 400
    assert "Country has no value “Narnia” on these days" in words(explore, "explore", country=["us", "Narnia"])
    assert "Nothing matches" in words(explore, "explore", country="Narnia")


@pytest.mark.parametrize(
    ("address", "said"),
    [
        ({"country": "USA", "country_is": "not"}, "Country has no value “USA”"),
        ({"country": ["US", "UK"]}, "Country has no value “UK”"),
        ({"banner_has": "dks", "banner_is": "not"}, "Banner has no value with “dks”"),
    ],
)
def test_a_download_is_refused_if_its_rows_would_hide_an_unknown_value(explore, address, said):
    assert said in words(explore, "explore", **address)
    assert said in words(explore, "explore/totals.csv", 400, **address)


def test_a_download_of_only_an_unknown_value_has_no_rows(explore):
    assert download(explore, "totals", country="USA") == []


def test_odd_text_stays_text_in_tables_links_and_files(explore):
    assert ODD_NAME in [row[0] for row in table(explore, "explore", "totals", split="campaign")]
    assert {"'=1+1", ODD_NAME} < {row["campaign"] for row in download(explore, "totals", split="campaign")}
    address = {"campaign": [ODD_NAME, "C2"], "region": NONE, "region_is": "not", "split": "campaign"}
    page = explore.get("/explore", params=address).text
    assert "<b>new" not in page
    link = html.unescape(re.search(r'href="(explore/totals.csv[^"]*)"', page)[1])
    assert explore.get(link).text == explore.get("/explore/totals.csv", params=address).text


def test_an_empty_home_and_one_with_only_attributes_say_what_to_load(site):
    with serving(site) as client:
        assert "Nothing to show yet" in words(client, "explore", country="US")
        site.put("banners.csv", ["banner,colour", "B1,blue"])
        site.run()
        assert "Nothing to show yet" in words(client, "explore")
        assert "Nothing to show yet" in words(client, "banner-elements")


def test_an_element_that_wins_on_gifts_shows_the_money_that_it_loses(site):
    site.put(banner_file(), [banner(banner=name) for name in ("B1", "B2") for _ in range(10)])
    gifts = [("B1", "1,USD"), ("B1", "2,USD"), ("B2", "50,USD")]
    rows = [
        f"2025-12-02 00:05:00,{name}.no-LP.cc,C1,sitenotice,US,{n},{gift}" for n, (name, gift) in enumerate(gifts, 1)
    ]
    header = "ts,utm_source,utm_campaign,utm_medium,country,contribution_id,total_amount,currency"
    site.put("donations.csv", [header, *rows])
    site.put("banners.csv", ["banner,ask", "B1,low", "B2,high"])
    site.run()
    with serving(site) as client:
        assert [[row[0], *row[4:6], row[8]] for row in table(client, "banner-elements", "elements")] == [
            ["high", "10.00", "500.00", "\N{EN DASH}"],
            ["low", "20.00", "30.00", "\N{EN DASH}"],
        ]
        assert "Amount per 1,000 impressions" in words(client, "banner-elements")
        site.put("donations-2.csv", [header, "2025-12-02 00:06:00,B1.no-LP.cc,C1,sitenotice,US,9,900,JPY"])
        site.run(may_fail=True)
        # Two currencies, and none to report in.
        assert "The amount is withheld for 4 gifts." in words(client, "banner-elements")
        assert {row[5] for row in table(client, "banner-elements", "elements")} == {"\N{EN DASH}"}


def test_gifts_and_closes_by_a_banners_element(site):
    shown = {"B1": 30, "b2": 10, "B3": 20, "B4": 5}
    site.put(banner_file(), [banner(banner=name) for name, times in shown.items() for _ in range(times)])
    header = "ts,utm_source,utm_campaign,utm_medium,country,contribution_id,total_amount,banner_history_log_id"
    gifts = [("B1", "aa01"), ("B2", "aa02"), ("B3", ""), ("sp1", "")]
    rows = [
        f"2025-12-02 00:05:00,{name}.no-LP.cc,C1,sitenotice,US,{n},5,{log}" for n, (name, log) in enumerate(gifts, 1)
    ]
    site.put("donations.csv", [header, *rows])
    b1, b2, b3, closed = (f"{name}|C1|1764633600|{6 if name else 2.1}" for name in ("B1", "B2", "B3", ""))
    logs = [{"i": "aa01", "l": [b1]}, {"i": "aa02", "l": [b1, b2]}]
    logs += [{"i": f"bb0{n}", "r": 0.01, "l": log} for n, log in enumerate([[b1, b1, b2, b2, closed], [b3, closed]])]
    site.put("banner_history_2025_12_02.jsonl", logs)
    site.run()
    with serving(site) as client:
        assert "banners.csv" in words(client, "banner-elements")
        site.put("banners.csv", ["banner,colour,size", "B1,blue,lg", "B2,Blue,sm", "B3,red,"])
        site.run()
        assert table(client, "banner-elements", "elements") == [
            ["Blue", "2", "400", "2", "5.00", "25.00", "50.0%", "4", "1", "25.0%"],
            ["red", "1", "200", "1", "5.00", "25.00", "\N{EN DASH}", "1", "1", "100.0%"],
            [NONE, "1", "50", "0", "0.00", "0.00", "\N{EN DASH}", "0", "\N{EN DASH}", "\N{EN DASH}"],
        ]
        assert [row[:3] for row in table(client, "banner-elements", "elements", attribute="size")] == [
            *(["lg", "1", "300"], [NONE, "2", "250"], ["sm", "1", "100"])
        ]
