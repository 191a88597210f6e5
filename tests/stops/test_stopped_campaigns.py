"""A campaign that stops, from raw files to the health record."""

from datetime import UTC, datetime, timedelta

import pytest
from fastapi.testclient import TestClient

from fr_assets.health.alerts import send_alerts
from fr_assets.health.look import look
from fr_assets.web.app import create_app
from tests.access_logs.logs import BEACON, GOOGLEBOT, line
from tests.analysis.files import HEADER
from tests.events import banner, banner_file
from tests.fundraising.helpers import beacon
from tests.platform.forked import command
from tests.platform.test_health import failing_in_dagster, served
from tests.reports.reading import downloaded, words

START, SLOT = datetime(2025, 12, 2, 10), timedelta(minutes=15)
C1 = "campaign C1 impressions"


def moments(slot, count, start=START):
    return [start + SLOT * (slot + (n + 0.5) / count) for n in range(count)]


def views(slot, counts, start=START, **fields):
    return [
        banner(f"{at:%Y-%m-%dT%H:%M:%SZ}", campaign=campaign, **fields)
        for campaign, count in counts.items()
        for at in moments(slot, count, start)
    ]


def put_log(site, slot, lines, percent=10, start=START):
    return site.put(banner_file(f"{start + SLOT * (slot + 1):%Y%m%d-%H%M%S}", percent), lines)


def deliver(site, slots, percent=10, start=START, **counts):
    for slot in slots:
        put_log(site, slot, views(slot, counts, start), percent, start)


def export(site, name, slots, gifts, clicks=0, campaign="c1", medium="sitenotice"):
    rows = [
        f"{at:%F %T},B1,{campaign},{medium},US," + (f"{slot * 1000 + n + 1},5.00" if n < gifts else ",")
        for slot in slots
        for n, at in enumerate(moments(slot, gifts + clicks))
    ]
    site.put(f"donations-{name}.csv", [HEADER, *rows])


def stops(site):
    site.run()
    return site.problems("campaigns_go_on")


def test_a_stop_shows_everywhere_and_alerts_once_until_it_is_marked(site, tmp_path):
    (mailbox := tmp_path / "mailbox").touch()
    site.settings["alert_command"] = ["tee", "-a", str(mailbox)]
    deliver(site, range(6), C1=40, C2=40)
    deliver(site, [6, 7], C2=40)
    assert command(site, "run")[0] == 0

    message = (
        "Its impressions have stopped, or nearly, since 2025-12-02 11:30 UTC, while the feed went on: 0 in the first "
        "30 minutes, where about 800 were expected, scaled by the log's sample rate and the browser's. Check its "
        "banners or, if the campaign is over, mark it as ended: `fr-assets end C1`."
    )
    assert site.problems() == {C1: message}
    assert command(site, "status", "--check")[0] == 1
    page, metrics = served(site)
    assert "Its impressions have stopped" in page
    assert f'check="campaigns_go_on",subject="{C1}"' in metrics
    assert "campaigns_go_on" in str(failing_in_dagster(site))

    deliver(site, [8, 9], C2=40)
    site.run()
    with site.open() as (home, catalog):
        send_alerts(home, look(home, catalog))
    assert mailbox.read_text() == f"Warning: {C1}: {message} [campaigns_go_on]\n"

    status, said = command(site, "end", "C11")
    assert status != 0
    assert "Did you mean C1?" in said
    assert "C1 is marked as ended" in command(site, "end", "c1")[1]
    assert site.problems() == {}

    deliver(site, range(10, 14), C1=40, C2=40)
    deliver(site, [14, 15], C2=40)
    assert "since 2025-12-02 13:30" in stops(site)[C1]


@pytest.mark.parametrize("hidden_views", [0, 40])
def test_the_only_campaign_stops_and_resumes(site, hidden_views):
    deliver(site, range(4), C1=40)
    for slot in (4, 5):
        put_log(site, slot, views(slot, {"C1": hidden_views}, statusCode="2.1"))
    assert list(stops(site)) == [C1]
    deliver(site, [6], c1=40)
    assert stops(site) == {}


def test_faults_of_the_feed_are_no_stop(site):
    deliver(site, range(5), C1=40)
    assert stops(site) == {}, "silent"
    # Three files are missing, and the next is cut short. It has a straggler of each, and an event with a wrong clock.
    strays = [view for slot in (5, 6, 7, 30) for view in views(slot, {"C1": 1})]
    put_log(site, 8, [*strays, *views(8, {"C1": 40})[:20]])
    assert stops(site) == {}
    for slot in (9, 10):
        put_log(site, slot, ["corrupt"] * (40 + slot))
    assert stops(site) == {}


def test_logs_that_the_table_has_yet_to_get_are_no_stop(site):
    deliver(site, range(4), C1=40)
    site.run()
    deliver(site, [4, 5], C1=40)
    site.run(selection=frozenset({"banner_events", "rejected_lines"}))
    assert site.rows("SELECT count(*) FROM banner_events") == [(240,)]
    assert site.problems("campaigns_go_on") == {}


def test_a_change_of_either_sample_rate_is_no_stop(site):
    deliver(site, range(4), percent=100, C1=40, C2=400)
    deliver(site, [4, 5], percent=1, C2=4)
    assert stops(site) == {}
    deliver(site, range(6, 10), percent=100, C1=40, C2=400)
    for slot in (10, 11):
        put_log(site, slot, views(slot, {"C1": 1, "C2": 4}, impressionEventSampleRate=0.01), percent=100)
    assert stops(site) == {}


def test_files_that_are_replaced_or_retracted_take_their_stop_with_them(site):
    deliver(site, range(4), C1=40)
    deliver(site, [4, 5])
    assert list(stops(site)) == [C1]
    deliver(site, [4, 5], C1=40)
    assert stops(site) == {}
    empty = [put_log(site, slot, []).name for slot in (6, 7)]
    assert list(stops(site)) == [C1]
    site.run(retract=tuple(empty))
    assert stops(site) == {}


@pytest.mark.thorough
def test_a_live_stop_outlasts_the_days_that_are_read_and_an_old_one_does_not(site):
    deliver(site, range(4), Old=40)
    deliver(site, [4, 5])
    assert list(stops(site)) == ["campaign Old impressions"]
    start = datetime.now(UTC).replace(tzinfo=None, hour=0, minute=0, second=0, microsecond=0) - timedelta(days=25)
    deliver(site, range(4), start=start, C1=40)
    deliver(site, [4, 5], start=start)
    assert list(found := stops(site)) == [C1]
    deliver(site, [24 * 96], start=start, C2=40)
    assert stops(site) == found
    assert "C1 is marked as ended" in command(site, "end", "--all")[1]
    assert stops(site) == {}


@pytest.mark.thorough
def test_a_backfill_shows_only_the_stops_of_its_last_days(site):
    for month in (3, 7, 12):
        deliver(site, range(4), start=START.replace(month=month), **{f"C{month}": 40})
        deliver(site, [4, 5], start=START.replace(month=month))
    assert list(stops(site)) == ["campaign C12 impressions"]


@pytest.mark.thorough
def test_a_campaign_that_is_marked_before_its_last_logs_come_raises_nothing(site):
    deliver(site, range(4), C1=40)
    site.run()
    assert command(site, "end", "C1")[0] == 0
    deliver(site, range(4, 8), C1=40)
    deliver(site, range(8, 12))
    assert stops(site) == {}


def test_gifts_are_judged_for_the_time_that_exports_cover(site):
    deliver(site, range(16), C1=40)
    export(site, "a", range(6), gifts=30)
    assert stops(site) == {}
    # No export covers the next four slots. E-mails then bring gifts under the campaign's name, and its banners none.
    export(site, "b", [10, 11], gifts=30, medium="email")
    [(subject, message)] = stops(site).items()
    assert subject == "campaign C1 gifts"
    assert "since 2025-12-02 12:30 UTC, while impressions went on: 0 in the first 30 minutes, where about 60" in message
    export(site, "c", [12], gifts=30)
    assert stops(site) == {}


@pytest.mark.thorough
def test_gifts_that_stop_with_their_impressions_or_come_from_emails_are_no_further_problem(site):
    deliver(site, range(6), C1=40)
    deliver(site, range(6, 10))
    export(site, "a", range(6), gifts=30)
    export(site, "b", range(6, 8), gifts=30, campaign="Mail", medium="email")
    site.put("donations-c.csv", [HEADER, *(f"2025-12-02 {time},B1,Mail,email,US,," for time in ("11:59", "12:29"))])
    assert list(stops(site)) == [C1]


def test_a_topic_goes_on_as_far_as_its_latest_event(site):
    def topic_has(*lines):
        site.put("banner_event_logs@views@0123abcd.p0.0000000000000.20251202.feed", lines)
        return list(stops(site))

    running = [line for slot in range(4) for line in views(slot, {"C1": 40})]
    # The topic was silent, and has only just begun again.
    running += views(8, {"C1": 40})[:1]
    assert topic_has(*running) == []
    running += [*views(8, {"C1": 40})[1:], *views(9, {"C1": 40})]
    assert topic_has(*running, *views(11, {"C2": 1})) == []
    assert topic_has(*running, *views(11, {"C2": 1}), *views(12, {"C2": 1})) == [C1]


@pytest.mark.thorough
def test_the_beacon_is_watched_and_a_switch_of_feeds_is_no_stop(site):
    deliver(site, range(4), C1=40)
    deliver(site, [4, 5])
    for slot in range(4, 10):
        lines = (
            [beacon(dt=f"{at:%FT%T}", sequence=slot * 100 + n) for n, at in enumerate(moments(slot, 40))]
            if slot < 8
            else []
        )
        site.put(f"beaconImpressions-sampled100.tsv.{START + SLOT * (slot + 1):%Y%m%d-%H%M%S}.log", lines)
    assert "12:00 UTC, while the feed went on: 0 in the first 30 minutes, where about 8,000" in stops(site)[C1]


def requests(slots, target, count, start=START, **more):
    times = [f"{at:%d/%b/%Y:%H:%M:%S} +0000" for slot in slots for at in moments(slot, count, start)]
    return [line(target, time, **more) for time in times]


def test_a_sites_only_campaign_stops_while_people_go_on_reading(site):
    start = START.replace(hour=23)

    def log(slots, views, beacons, **more):
        lines = [*requests(slots, "/", views, start, **more), *requests(slots, BEACON, beacons, start)]
        site.put(f"access.log.{slots[0]}", lines)

    log(range(4), views=40, beacons=40)
    # After midnight there are only bots, and then the site is down.
    log([4, 5], views=40, beacons=0, agent=GOOGLEBOT)
    log([6, 7], views=40, beacons=0, status=502)
    assert stops(site) == {}
    log([8, 9], views=40, beacons=0)
    message = "Its beacons have stopped, or nearly, since 2025-12-03 01:00 UTC, while page views went on: 0 in the "
    assert stops(site)["campaign C1 beacons"].startswith(f"{message}first 30 minutes, where about 80 were expected. ")
    with site.open() as (home, _):
        client = TestClient(create_app(home))
        assert message in words(client, "campaigns")
        assert message not in words(client, "campaigns", to="2025-12-02")
        assert [int(row[1]) for row in downloaded(client, "campaigns/timeline", to="2025-12-03")] == [160, 0, 0]
    log([10], views=40, beacons=40)
    assert stops(site) == {}


def test_fewer_readers_or_a_crawler_that_passes_for_one_are_no_stop(site):
    def log(slots, views, beacons):
        return [*requests(slots, "/", views), *requests(slots, BEACON, beacons)]

    site.put("access.log", [*log(range(8), 60, 60), *log([8, 9], 600, 60), *log(range(10, 20), 3, 3)])
    assert stops(site) == {}


def test_a_sites_views_do_not_make_late_banner_logs_a_stop(site):
    deliver(site, range(4), C1=40)
    site.put("access.log", requests(range(8), "/", 40))
    assert stops(site) == {}


def test_the_page_shows_the_fall_to_zero(site):
    deliver(site, range(4), C1=40, C2=1)
    deliver(site, range(4, 8), C2=1)
    deliver(site, range(8, 12))
    assert list(stops(site)) == [C1]
    with site.open() as (home, _):
        client = TestClient(create_app(home))
        for filters, impressions in [
            ({}, [1640, 40, 0]),
            ({"campaign": "C1"}, [1600, 0, 0]),
            ({"campaign": "C1", "country": "US", "to": "2025-12-09"}, [1600, 0, 0]),
        ]:
            assert [int(row[1]) for row in downloaded(client, "campaigns/timeline", **filters)] == impressions
        page = words(client, "campaigns", campaign="C1")
        assert "hour of 10:00" in page
        assert "C1: Its impressions have stopped" in page
        assert "have stopped" not in words(client, "campaigns", campaign="C2")
