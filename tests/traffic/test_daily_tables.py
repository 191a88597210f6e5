"""Repeat edits, edits logs and message loss."""

from datetime import date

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
    monthly = "SELECT kind, scaled_count, days_found, full_month_count FROM traffic_countries_monthly ORDER BY kind"
    assert site.rows(monthly) == [("save", 1003, 2, 15547), ("view", 1000, 2, 15500)]

    site.run(retract=("edits.tsv.log-20121002",))
    assert site.rows(SAVES) == [(1, False, 1000), (2, False, 1000)]


def test_loss_is_the_mean_gap_against_the_rate(site):
    sequences = {
        "cp3001": [-2500, -1250, 5, 1255, 3, 1253],  # crosses zero, and restarts
        "cp1001.eqiad.wmnet": range(0, 100_000, 1000),
        "sq1": [7],
    }
    site.put(LOG, [line(server=server, sequence=n) for server, numbers in sequences.items() for n in numbers])
    assert (
        problems(site.run())["few_messages_lost"]
        == "20.0% of log messages were lost by cp3001 in 1 hour of 2012-10-01."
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
    for name in (LOG, "sampled-100.log-20121002"):
        site.put(name, [line(), line(time="2012-10-01T13:00:00")])
    assert "count twice" in problems(site.run())["logs_do_not_overlap"]
