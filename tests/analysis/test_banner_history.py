"""Banner history: its entries, what followed each banner, and what a purge leaves."""

import gzip
import json
from datetime import date, datetime

import pytest

from fr_assets.resources.table import Days
from tests.analysis.files import LINKED_HEADER, SECONDS, log, outcome
from tests.site import Site, problems, real_logs

NAME = "banner_history_2025_12_02.out"
BAD_LINES = {
    "NaN": "not a JSON object",
    '{"l": []}': "i is missing",
    '{"i": {"a": 1}}': "i is an object or array, not text",
    '{"i": "b1", "l": "B|C|1|6"}': "l is not a list",
    '{"i": "b1", "l": ["B|C|6"]}': "an entry of l is not banner|campaign|seconds|status",
    '{"i": "b1", "l": [null]}': "an entry of l is not banner|campaign|seconds|status",
    '{"i": "b1", "l": ["B|C|1e99|6"]}': "an entry of l is not banner|campaign|seconds|status",
    '{"i": "b1", "l": ["B|C|1|6"], "r": "Infinity"}': "r is not a rate above 0 and at most 1",
    '{"dt": "-", "event": {"i": "b1", "l": ["B|C|1|6"]}}': "dt is missing or not a usable time",
}


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("history"))
    site.put(
        NAME,
        [
            *BAD_LINES,
            log("a1", "B1:6", ":2.1", ":2.10", "B2:5.20", ":9.99", campaign="100%|C", r=0.01),
            log("a1", "B1:6"),
            {"i": "a2", "l": [{"t": SECONDS, "s": "6", "b": "B1"}, {"t": SECONDS - 9, "s": "2.2", "c": "C1"}]},
            {"i": "a3", "e": "QuotaExceededError"},
            {"i": "a4", "l": [], "n": 0},
        ],
    )
    secrets = {"ip": "192.0.2.77", "uuid": "secret"}
    capsules = [
        {"dt": "2025-12-03T23:59:59Z", "event": log("c1", "B1:6"), **secrets},
        {"meta": {"dt": "2025-12-03T23:30:00.123-01:00"}, "event": log("c2", "B1:6")},
        {"dt": "2025-12-03T00:00:00Z", "event": log("c3", "B1:6"), "userAgent": {"is_bot": True}},
    ]
    # One gzip member a line, as `cat` leaves them.
    site.put("banner-history.log.gz", b"".join(gzip.compress(f"{json.dumps(each)}\n".encode()) for each in capsules))
    site.put("banner_history_2025.out", ["bh_event", log("d1", "B1:6")])
    return site, site.run(may_fail=True)


def test_entries_keep_their_order_and_their_codes_as_text(loaded):
    query = "SELECT position, banner, campaign, status_code, status, reason, sample_rate FROM banner_history"
    assert loaded[0].rows(f"{query} WHERE day = '2025-12-02' ORDER BY log_id, position") == [
        (1, "B1", "100%|C", "6", "banner_shown", "", 0.01),
        (2, "", "100%|C", "2.1", "banner_canceled", "close", 0.01),
        (3, "", "100%|C", "2.10", "banner_canceled", "cookies", 0.01),
        (4, "B2", "100%|C", "5.20", "banner_loaded_but_hidden", "bannerSequenceAllStepsSkipped", 0.01),
        (5, "", "100%|C", "9.99", "unknown", "unknown", 0.01),
        (1, "B1", "", "6", "banner_shown", "", None),
        (2, "", "C1", "2.2", "banner_canceled", "waitdate", None),
    ]


def test_each_line_has_one_outcome(loaded):
    site, report = loaded
    assert outcome(report, NAME)[:2] == (2, {"duplicate": 1, "browser storage error": 1, "no entries": 1})
    assert site.rows("SELECT line, reason FROM rejected_lines ORDER BY line_number") == list(BAD_LINES.items())


def test_a_capsule_leaves_only_its_day(loaded):
    site, report = loaded
    assert outcome(report, "banner-history.log") == (2, {"bot": 1}, {})
    rows = site.rows("FROM banner_history WHERE log_id LIKE 'c%' ORDER BY log_id")
    assert [row[0] for row in rows] == [date(2025, 12, 3), date(2025, 12, 4)]
    assert not any(text in str(rows) for text in ("192.0.2.77", "secret", "59"))


def test_bare_blobs_need_a_day_in_the_name(loaded):
    assert "banner_history_2025.out: It is not loaded: bare blobs have no day" in problems(loaded[1])["no_file_refused"]


def test_the_real_file(tmp_path):
    site = Site(tmp_path)
    site.run(paths=(real_logs("fundraising") / "banner_history_2017_12_04.jsonl",))
    rows = site.rows("SELECT day, log_id, position, seen_at, sample_rate FROM banner_history ORDER BY position")
    assert rows[0] == (date(2017, 12, 4), "ad6365d06de1bc1a", 1, datetime(2017, 11, 7, 17, 17, 37), 0.01)
    outcomes = site.rows("SELECT banners_seen, banner, showings, closes FROM banner_outcomes ORDER BY 1")
    later = [(n, "B1718_120117_en6C_mob_p2_sm_txt_cnt", 1, 0) for n in range(2, 7)]
    assert outcomes == [(1, "B1718_1107_en6C_mob_p1_lg_dsn_cnt", 1, 0), *later]


@pytest.mark.parametrize("days", [("02", "03"), ("03", "02")])
def test_a_resent_log_counts_once_in_any_order(tmp_path, days):
    site = Site(tmp_path)
    for day in days:
        for copy in "ab":
            site.put(f"banner_history_2025-12-{day}-{copy}.out", [log("a1", "B1:6", "B1:6"), log(day, "B1:6")])
        site.run()
    query = "SELECT log_id, day(day), count(*) FROM banner_history GROUP BY ALL ORDER BY ALL"
    assert site.rows(query) == [("02", 2, 1), ("03", 3, 1), ("a1", 2, 2)]
    site.run(retract=("banner_history_2025-12-02-a.out", "banner_history_2025-12-02-b.out"))
    assert site.rows(query) == [("03", 3, 1), ("a1", 3, 2)]


OUTCOMES = "SELECT banner, banners_seen, showings, closes, gifts, amount FROM banner_outcomes ORDER BY ALL"
FOLLOWED = [("B1", 1, 3, 1, 1, 3), ("B2", 2, 2, 1, 1, 5)]


@pytest.fixture
def followed(tmp_path):
    site = Site(tmp_path)
    site.put(
        NAME,
        [
            # Two hidden views are one close, of the last banner that was really seen.
            log("a1", ":2.1", "B1:6", "B2:6:Kept", "B3:7", ":2.1", ":2.1", r=0.01),
            log("a2", "B1:6", ":2.10", "B3:5.12", r=0.01),
            log("a3", "B1:6", ":2.1", "B2:6:Kept", r=0.01),
            # Sent for a click on Donate, so not in the sample. Only the first ended in a gift.
            log("a4", "B1:6", ":2.1"),
            log("a5", "B4:6"),
        ],
    )
    site.run()
    rows = ["2025-12-03,B2,C1,m,US,1,5,a3", "2025-12-02,B1,C1,m,US,2,3,A4", "2025-12-02,B4,C1,m,US,,,a5"]
    site.put("donations-1.csv", [LINKED_HEADER, *rows])
    site.run()
    return site


def test_closes_and_gifts_go_to_the_last_banner_seen(followed):
    assert followed.rows(OUTCOMES) == FOLLOWED


def test_a_purge_spares_kept_campaigns_and_the_outcomes(followed):
    site = followed
    site.settings |= {"retention_days": 0, "analysis": {"keep_history_of_campaigns": ["Kept"]}}
    site.run(load=False, purge=True)
    site.run()
    site.run(redo=Days(date(2025, 12, 1), date(2025, 12, 3)))
    site.put("donations-2.csv", [LINKED_HEADER, "2025-12-02,B1,C1,m,US,3,9,a2"])
    assert any("banner_outcomes is frozen for 2025-12-02" in notice for notice in site.run().notices)
    for table in ("banner_history", "banner_history_entries"):
        assert site.rows(f"SELECT log_id, position FROM {table} ORDER BY ALL") == [("a1", 3), ("a3", 3)]
    assert site.rows(OUTCOMES) == FOLLOWED
    assert site.rows("SELECT sum(gifts) FROM banner_performance_daily") == [(3,)]
