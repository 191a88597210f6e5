"""Tables sort over all their rows, and long names stay apart."""

import random

import pytest

from fr_assets.text.names import shortened
from fr_assets.web.page import Field
from fr_assets.web.tables import Order
from tests.reports.logs import LONG_NAMES
from tests.reports.pages import PAGES
from tests.reports.reading import downloaded, table


def test_the_numbers_start_with_the_newest_and_can_all_be_shown(long_client):
    def days(**more):
        return [row[0] for row in table(long_client, "campaigns", "timeline", campaign="C1", **more)]

    assert (days()[0], len(days())) == ("2025-12-02", 168)
    assert days(all="timeline")[::199] == ["2025-12-02", "2025-05-17"]
    # Not among the rows shown at first.
    assert days(sort="timeline.time")[0] == "2025-05-17"
    assert days(sort="-timeline.impressions")[:3] == ["2025-12-02", "2025-05-17", "2025-05-18"]


def test_a_download_follows_the_order_chosen(client):
    assert [row[0] for row in downloaded(client, "campaigns/countries", sort="countries.gifts")] == ["DE", "US"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_table_sorts(client, page):
    section = page.sections[-1]
    column = client.get(f"/{page.name}/{section.name}.csv").content.decode("utf-8-sig").partition(",")[0]
    assert table(client, page.name, section.name, sort=f"-{section.name}.{column}")


def test_numbers_in_names_count_and_empty_cells_come_last():
    rows = [{"name": name} for name in (None, "B10", "b2", "", "a")]
    for descending, names in ((False, ["a", "b2", "B10"]), (True, ["B10", "b2", "a"])):
        assert [row["name"] for row in Order(Field("name", ""), descending).apply(rows)] == [*names, None, ""]


def test_a_shortened_name_keeps_what_sets_it_apart():
    assert shortened(["short", LONG_NAMES[0], LONG_NAMES[2]], 24)[0] == "short"
    for text, (arm, end) in zip(shortened(LONG_NAMES, 22), ["a1", "a2", "b1", "b2"], strict=True):
        assert (f"_{arm}_" in text, text[-1], len(text) <= 22) == (True, end, True)


def test_shortened_names_are_never_alike():
    chance = random.Random(1)
    for _ in range(200):
        names = sorted({"".join(chance.choices("aaaaaaaaab", k=chance.randrange(60))) for _ in range(8)})
        assert len(set(shortened(names, 22))) == len(names)
