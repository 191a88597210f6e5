"""Repeat edits, edits logs and message loss."""

from datetime import date, datetime, timedelta

import pytest

from tests.site import problems
from tests.traffic.logs import LOG, line, save

SAVES = """
SELECT day(day), is_bot, sum(scaled_count) FROM traffic_countries_daily WHERE kind = 'save' GROUP BY ALL ORDER BY ALL
"""


def test_address_that_edits_twice_in_a_day_is_a_bot_for_edits_only(site):
    site.put("sampled-1000.tsv.log-20121001", [save(time="2012-10-01T01:00:00"), save(time="2012-09-30T23:00:00")])
    site.put(LOG, [save(), line(), save(client="192.0.2.1"), save(client="10.0.0.1"), save(client="10.0.0.1")])
    site.run()
    assert site.rows(SAVES) == [(1, False, 3000), (1, True, 2000), (30, False, 1000)]
    assert site.rows("SELECT is_bot FROM traffic_countries_daily WHERE kind = 'view'") == [(False,)]


def test_day_with_an_edits_log_takes_its_saves_from_it_alone(site):
    site.put(LOG, [save(), line(), save(time="2012-10-02T01:00:00")])
    site.put("edits.tsv.log-20121002", [save(), save(), save(), line()])
    site.run()
    assert site.rows(SAVES) == [(1, False, 3), (2, False, 1000)]
    assert site.rows("SELECT sum(sampled_count) FROM traffic_methods_daily") == [(3,)]

    site.run(retract=("edits.tsv.log-20121002",))
    assert site.rows(SAVES) == [(1, False, 1000), (2, False, 1000)]


def times(start, hours):
    """Every ten minutes."""
    return [(start + timedelta(minutes=10 * n)).isoformat() for n in range(6 * hours)]


def test_month_is_scaled_by_the_hours_that_its_logs_cover(site):
    site.put(LOG, [line(time=at) for at in times(datetime(2012, 10, 1, 6, 30), 24)])
    site.put("sampled-1000.log-20121011", [line(time=at) for at in times(datetime(2012, 10, 10, 6, 30), 12)])
    # Saves have only these six hours of the 1st, and the samples of the 2nd and the 10th.
    site.put("edits.tsv.log-20121002", [save(time=at) for at in times(datetime(2012, 10, 1, 12), 6)])
    for day in range(1, 29):
        site.put(f"sampled-10.log-201302{day:02}", [line(time=at) for at in times(datetime(2013, 2, day), 24)])
    site.run()
    query = "SELECT kind, scaled_count, hours_found, full_month_count FROM traffic_countries_monthly"
    assert site.rows(f"{query} ORDER BY month, kind") == [
        ("save", 36, 24, 36 * 31),
        ("view", 216_000, 36, 6000 * 744),
        ("view", 60 * 672, 672, 60 * 672),
    ]


@pytest.mark.parametrize("one_time", [False, True])
def test_lines_out_of_order_are_no_loss(site, one_time):
    order = [0, 2, 1, 3, 7, 5, 4, 8, 9, 6]
    lines = [line(sequence=9_000_000 + n * 1000, time=f"2012-10-01T12:00:0{0 if one_time else n}") for n in order]
    restarted = [line(sequence=5 + n * 1000, time=f"2012-10-01T12:30:0{n}") for n in reversed(order)]
    site.put(LOG, lines + restarted)
    assert "few_messages_lost" not in problems(site.run())
    assert site.rows("SELECT gap_count, gap_sum, loss FROM message_loss_hourly") == [(18, 18_000, 0)]


def test_day_without_a_gap_has_no_loss_to_warn_of(site):
    site.put(LOG, [line()])
    assert "few_messages_lost" not in problems(site.run())


def test_loss_is_the_mean_gap_against_the_rate(site):
    sequences = {
        "cp3001": [-2500, -1250, 5, 1255, 3, 1253],  # crosses zero, and restarts
        "cp1001.eqiad.wmnet": range(0, 100_000, 1000),
        "sq1": [7],
    }
    site.put(LOG, [line(server=server, sequence=n) for server, numbers in sequences.items() for n in numbers])
    assert (
        problems(site.run())["few_messages_lost"]
        == "message_loss_hourly 2012-10-01: 20.0% of log messages were lost by cp3001 in 1 hour of 2012-10-01."
    )
    query = (
        "SELECT gap_count, round(loss, 6), scaled_count, corrected_count, corrected_view_count FROM message_loss_hourly"
    )
    assert site.rows(f"{query} ORDER BY server") == [
        (99, 0, 100_000, 100_000, 100_000),
        (3, 0.2, 6000, 7500, 7500),
        (0, None, 1000, 1000, 1000),
    ]
    assert site.rows("SELECT month, site, role FROM server_load_monthly ORDER BY server") == [
        (date(2012, 10, 1), place, "text") for place in ("eqiad", "esams", "pmtpa")
    ]


def test_chance_and_a_loss_under_the_limit_raise_no_warning(site):
    steady = [line(sequence=n * 1015) for n in range(1000)]
    site.put(LOG, [*steady, *(line(server="sq2", sequence=n) for n in (0, 300, 2900, 3600))])
    assert "few_messages_lost" not in problems(site.run())


def test_two_samples_of_one_day_raise_a_warning(site):
    for second, name in enumerate((LOG, "sampled-100.log-20121002")):
        site.put(name, [line(), line(time=f"2012-10-01T13:00:0{second}")])
    assert "count twice" in problems(site.run())["logs_do_not_overlap"]
