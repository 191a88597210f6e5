"""The example in docs/adding-a-source.md works as it is printed, and careless rules lose nothing in silence."""

import re
import runpy

import duckdb
import pytest

from fr_assets import catalog
from fr_assets.resources import duck
from fr_assets.resources.table import Column, Table
from fr_assets.settings import Settings
from tests.site import ROOT


def test_the_example(site, tmp_path, monkeypatch):
    page = (ROOT / "docs/adding-a-source.md").read_text(encoding="utf-8")
    for name, text in re.findall(r"```\w+\n(?:--|#) (\S+)\n(.*?)```", page, re.DOTALL):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    signups, usual = runpy.run_path(tmp_path / "fr_assets/signups/assets.py")["signups"], catalog.pipelines
    monkeypatch.setattr(catalog, "pipelines", lambda *given, **named: [*usual(*given, **named), signups(Settings())])
    plans = [("a", "free"), ("a", "free"), ("b", "free"), ("c", "test"), ("d", None)]
    site.put("signups-20251202.jsonl", [{"id": key, "dt": "2025-12-02T10:00:00Z", "plan": plan} for key, plan in plans])
    site.run()
    assert site.rows("SELECT plan, signup_count FROM signups_daily") == [("free", 2)]
    assert site.rows("SELECT line_number, reason FROM rejected_lines") == [(5, "plan is missing")]


@pytest.mark.parametrize("day", ["infinity", "-infinity", "10000-01-01", None])
def test_a_day_that_is_no_partition_is_an_error(tmp_path, day):
    table = Table("signups", "", (Column("day", "DATE", ""), Column("plan", "VARCHAR", "")))
    rows = "SELECT unnest([DATE '2025-12-02', $day::DATE]) AS day, 'free' AS plan, 0 AS file"
    with duckdb.connect() as connection, pytest.raises((ValueError, duckdb.ConversionException)):
        duck.write_by_piece(connection, table, rows, {"day": day}, tmp_path)
        duck.collect(connection, table, tmp_path, ["signups.jsonl"])
