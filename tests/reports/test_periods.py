"""Periods that start or end at a time of day."""

from dataclasses import replace

import pytest

from fr_assets.pipelines.fundraising.pages.campaigns import CAMPAIGNS
from fr_assets.resources.errors import UsageError
from fr_assets.text.moments import DAY, HOUR, MINUTE, parse_moment
from fr_assets.web.filters import open_view
from fr_assets.web.page import Period


@pytest.mark.parametrize(
    ("text", "step", "start", "end"),
    [
        ("2025/12/02", HOUR, "2025-12-02", "2025-12-02"),
        ("2025-12-02T14", HOUR, "2025-12-02 14:00:00", "2025-12-02 14:00:00"),
        ("2025-12-02T14", MINUTE, "2025-12-02 14:00:00", "2025-12-02 14:59:00"),
        ("2025-12-02 14:00", MINUTE, "2025-12-02 14:00:00", "2025-12-02 14:00:00"),
        ("2025-12-02t14:30:10z", HOUR, "2025-12-02 14:00:00", "2025-12-02 14:00:00"),
        ("2025-12-02T00:30+01:00", MINUTE, "2025-12-01 23:30:00", "2025-12-01 23:30:00"),
    ],
)
def test_days_and_times_are_read(text, step, start, end):
    assert (str(parse_moment(text, step)), str(parse_moment(text, step, end=True))) == (start, end)


def impressions(site, step, given):
    page = replace(CAMPAIGNS, period=Period(31, step))
    with site.open() as (home, catalog), open_view(home, catalog, page, {"campaign": "C1", **given}) as (view, _):
        return view.reader.rows("SELECT sum(impressions) AS shown FROM banner_performance_hourly")[0]["shown"]


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        # 1,100 on December 1 in the hour of 10:00, and 900 on the next day in that of 12:00.
        ({"from": "2025-12-01T10", "to": "2025-12-02T12"}, 2000),
        ({"from": "2025-12-01 10:30", "to": "2025-12-02T11:59"}, 1100),
        ({"from": "2025-12-01", "from_time": "11:00"}, 900),
        ({"from": "2025-12-02T12", "to": "2025-12-02"}, 900),
        ({"from": "0001-01-01T01", "to": "9999-12-31T23"}, 2000),
        ({"to": "2025-12-01T09"}, None),
    ],
)
def test_both_ends_are_included(filled, given, shown):
    assert impressions(filled, HOUR, given) == shown


@pytest.mark.parametrize(
    ("step", "given", "message"),
    [
        (DAY, {"from": "2025-12-01T10"}, "must be a day such as 2025-12-02, not"),
        (HOUR, {"to_time": "10:00"}, "or a day and a time"),
        (HOUR, {"from": "0001-01-01T00:00+01:00"}, "or a day and a time"),
        (HOUR, {"from": "2025-12-01T11", "to": "2025-12-01T10"}, "is after"),
    ],
)
def test_a_wrong_time_is_refused(filled, step, given, message):
    with pytest.raises(UsageError, match=message):
        impressions(filled, step, given)
