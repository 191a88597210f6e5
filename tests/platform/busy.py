"""Limits so low that the tests' few rows are treated as a busy day's: made in spans, merged, and read as they grow."""

import os
from datetime import timedelta

from fr_assets.graph import merging, spans
from fr_assets.ingest import growth
from fr_assets.pipelines.fundraising.pgehres import banners, stored

VARIABLE = "TEST_AS_IF_BUSY"
LIMITS = (
    (spans, "ROWS_PER_SPAN", 2),
    (merging, "FEWEST_WHEN_CLOSED", 2),
    (merging, "FEWEST", 2),
    (merging, "QUIET", timedelta()),
    (growth, "SMALLEST_BYTES", 0),
    (banners, "FEWEST_SHARES_PER_PLACE", 0),
    (stored, "BUSY_DAY_ROWS", 0),
)


def as_if_busy(monkeypatch):
    """Also in the processes that call `follow_the_test`."""
    monkeypatch.setenv(VARIABLE, "1")
    for limit in LIMITS:
        monkeypatch.setattr(*limit)


def follow_the_test():
    for limit in LIMITS if os.environ.get(VARIABLE) else ():
        setattr(*limit)
