"""What may change a row's meaning is read if that is certain, and else is named in a warning."""

from datetime import datetime

import pytest

from tests.analysis.files import HEADER
from tests.site import Site, problems

# By heading, the cells of two gifts.
WARNED = {
    "Waluta": "USD JPY", "kind": "Gift Charged_back", "kind2": "Gift Declined", "kind3": "Gift Reversed",
    "kind4": "Gift Recurring_instalment", "success": "true false", "paid": "yes no", "decline_reason": "- 51",
    "Zeitzone": "UTC Asia/Tokyo", "where": "PST EST", "shift": "+01:00 -0800", "zone": "EMEA APAC", "Zone": "3 4",
    "status": "new_donor Completed", "Status": "3 3", "refund": "0 2.50", "deleted": "never never",
}  # fmt: skip
QUIET = {
    "settled": "yes 1",
    "country3": "USA DEU",
    "home": "PT ET",
    "age": "3 -4",
    "at": "10:30 11:00",
    "k": "Paid Gift",
}
TITLES = {
    "All amounts in JPY": "title (JPY)", "Gifts in yen": "title (yen)", "Gifts (€)": "title (€)",
    "Times are Asia/Tokyo": "title (Asia/Tokyo)", "Times: UTC+9": "title (UTC+9)", "ALL GIFTS, 2025/26, in UTC": None,
}  # fmt: skip
AT = "2025-12-02 02:00,B,C,m,US"


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("passed-over"))
    for n, (heading, cells) in enumerate((WARNED | QUIET).items()):
        rows = [f"{AT},{100 + 2 * n + nth},5,{cell.replace('_', ' ')}" for nth, cell in enumerate(cells.split())]
        site.put(f"donations-{n}.csv", [f"{HEADER},{heading}", *rows])
    for n, title in enumerate(TITLES):
        site.put(f"donations-title-{n}.csv", [title, HEADER, f"{AT},{n + 1},5"])
    return site, problems(site.run())


def test_one_message_names_each_once(loaded):
    message = loaded[1]["no_column_passed_over"]
    named = message.partition(" mean: ")[2].partition(". Put")[0].split(", ")
    assert named == sorted([*WARNED, *filter(None, TITLES.values())])
    assert message.count("donations_ignored_columns") == 1


def test_none_of_them_changes_a_gift(loaded):
    gifts = 2 * len(WARNED | QUIET) + len(TITLES)
    query = "SELECT ts, count(contribution_id), sum(total_amount) FROM donations GROUP BY ts"
    assert loaded[0].rows(query) == [(datetime(2025, 12, 2, 2), gifts, 5 * gifts)]


def test_a_loose_heading_is_read_if_its_values_fit(tmp_path):
    site = Site(tmp_path, analysis={"donations_ignored_columns": ["title"]})
    site.put("donations-1.csv", [f"{HEADER},zone,status,Währung", f"{AT},1,5,CET,Failed,EUR"])
    site.put("donations-2.csv", ["In EUR", HEADER, f"{AT},2,5"])
    assert problems(site.run()) == {}
    assert site.rows("SELECT hour(ts), status, currency FROM payments ORDER BY 1") == [
        (1, "failed", "EUR"),
        (2, "completed", None),
    ]
