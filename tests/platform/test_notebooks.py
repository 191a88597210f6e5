"""The ways in for a notebook, a BI tool or a script."""

import csv
import io
import json
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from datetime import date
from decimal import Decimal

import duckdb
import pyarrow.parquet
import pytest

import fr_assets
from fr_assets.query.views import update_outside_access
from tests.events import banner, banner_file
from tests.site import ROOT, Site

HOLDER = """
import duckdb, sys
views = duckdb.connect(sys.argv[1])
for query in sys.stdin:
    print(views.sql(query).fetchall(), flush=True)
"""


def update_views(site):
    with site.open() as opened:
        assert update_outside_access(*opened) == []


@contextmanager
def held_open(site):
    """Another program, which has the file open for writing, as DBeaver has by default. Gives a way to ask it."""
    command = [sys.executable, "-c", HOLDER, site.folder / "views.duckdb"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as holder:

        def ask(query):
            print(query, file=holder.stdin, flush=True)
            return holder.stdout.readline().strip()

        yield ask


def test_the_example_of_the_manual(demo, monkeypatch):
    monkeypatch.setenv("FR_HOME", str(demo.folder))
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/notebooks.md").read_text(), re.DOTALL)[1], names := {})
    wanted = "SELECT amount, impressions FROM banner_performance_daily WHERE day >= '2025-12-01' AND impressions > 0"
    ratios = sorted(float(amount) / impressions for amount, impressions in demo.rows(wanted))
    assert len(ratios) > 10
    assert sorted(names["per_impression"][names["december"].impressions > 0]) == pytest.approx(ratios)


def test_every_table_of_sql_has_a_view_with_the_same_rows(demo):
    names = [name for (name,) in demo.rows("SHOW TABLES")]
    assert {"pageviews_per_editor", "pageviews_per_editor_daily", "v_event_0", "rejected_lines", "wikis"} <= {*names}
    digest = " UNION ALL ".join(f"SELECT '{name}', count(*), sum(hash(each)) FROM {name} AS each" for name in names)
    expected = sorted(demo.rows(digest))
    with fr_assets.connect(demo.folder) as lake:
        assert sorted(lake.sql(digest).fetchall()) == expected
    with demo.open() as (_, catalog), duckdb.connect(demo.folder / "views.duckdb", read_only=True) as views:
        private = {table.name for table in catalog.lake_tables if table.private}
        assert {name for (name,) in views.sql("SHOW TABLES").fetchall()} == {*names} - private


@pytest.mark.thorough
def test_a_damaged_file_costs_only_its_own_view_and_is_an_alert(site, tmp_path):
    (site.folder / "fr-assets.toml").write_text(f'alert_command = ["tee", "{tmp_path / "mailbox"}"]\n')
    site.put(banner_file(), [banner()])
    site.cli("run")
    (site.inbox / banner_file()).unlink()
    (damaged,) = site.folder.glob("lake/banner_events/*/*.parquet")
    damaged.write_bytes(b"cut")
    (site.folder / "views.duckdb").unlink()
    site.put("unknown.txt", ["a line"])
    assert str(damaged) in site.cli("run", status=1).stderr
    assert str(damaged) in (tmp_path / "mailbox").read_text()
    with pytest.warns(UserWarning, match="banner_events"), fr_assets.connect(site.folder) as lake:
        assert lake.sql("SELECT count(*) FROM banner_performance_daily").fetchall() == [(1,)]


def test_a_connection_stays_current_and_changes_nothing(site):
    site.run()
    with fr_assets.connect(str(site.folder)) as lake:
        for events in (0, 2, 1):
            site.put(banner_file(), [banner()] * events)
            site.run()
            assert lake.sql("SELECT count(*) FROM banner_events WHERE day = '2025-12-02'").fetchall() == [(events,)]
        site.run(retract=(banner_file(),))
        assert lake.sql("SELECT day, banner FROM banner_events").df().shape == (0, 2)
        for statement in ("CREATE TABLE mine (n INTEGER)", "DROP VIEW banner_events"):
            with pytest.raises(duckdb.Error, match="read-only"):
                lake.execute(statement)


def test_a_folder_that_is_no_home_is_not_made_one(tmp_path):
    with pytest.raises(fr_assets.FrAssetsError, match="set FR_HOME"):
        fr_assets.connect(tmp_path / "typo")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.thorough
def test_a_program_that_holds_the_file_open_blocks_no_run_and_sees_its_rows(tmp_path):
    site = Site(tmp_path / "it's [a] home")
    update_views(site)
    with held_open(site) as ask:
        assert ask("SELECT count(*) FROM banner_events") == "[(0,)]"
        site.put(banner_file(), [banner(), banner()])
        site.cli("new", "signups")
        site.cli("run")
        assert ask("SELECT count(*) FROM banner_events") == "[(2,)]"
        with held_open(site) as ask_anew:
            assert ask_anew("SELECT count(*) FROM signups") == "[(4,)]"


@pytest.mark.thorough
def test_a_view_of_a_task_follows_its_later_dates(site):
    sql = """SELECT 'a' "#account_id", 'tick' "#event_name", '@[{yyyy-MM-dd}] 00:00:00' "#time\""""
    (task := site.folder / "tick.json").write_text(json.dumps({"appid": "app", "type": "event", "sql": sql}))
    site.cli("backtrack", "-conf", task, "--date", "2025-12-01")
    with held_open(site) as ask:
        site.cli("backtrack", "-conf", task, "--date", "2025-12-02")
        assert ask("SELECT count(*) FROM v_event_0") == "[(2,)]"
        site.cli("retract", "tick.json")
        assert ask("SELECT count(*) FROM v_event_0") == "[(0,)]"


def test_the_file_follows_a_home_that_has_moved(site, tmp_path):
    site.put(banner_file(), [banner()])
    site.run()
    update_views(site)
    moved = Site(shutil.move(site.folder, tmp_path / "moved"))
    update_views(moved)
    with held_open(moved) as ask:
        assert ask("SELECT count(*) FROM banner_events") == "[(1,)]"


@pytest.mark.parametrize(
    ("arguments", "query", "expected"),
    [
        (
            [],
            "\ufeff-- é\r\nSELECT day, '=1' AS text, 1.50 AS amount FROM banner_events;\r\n",
            [{"day": date(2025, 12, 2), "text": "=1", "amount": Decimal("1.50")}],
        ),
        (["-"], "SELECT banner FROM banner_events WHERE false", []),
        (["--db", "pgehres"], "SELECT banner, count FROM bannerimpressions", [{"banner": "B1", "count": 10}]),
    ],
)
def test_sql_reads_standard_input_and_writes_parquet(site, arguments, query, expected):
    site.put(banner_file(), [banner()])
    site.run()
    command = [sys.executable, "-m", "fr_assets", "sql", "--format", "parquet", *arguments]
    written = subprocess.check_output(command, env=site.environment, input=query.encode())
    assert pyarrow.parquet.read_table(io.BytesIO(written)).to_pylist() == expected


def test_csv_leaves_codes_alone_and_keeps_other_text_from_running(site):
    codes = ["--", "-", "-/200", "@wp:en", "@wk:zh-min-nan", "@mw:www", "a,b"]
    texts = ["=1+1", "-2+3", "--1", "+1", "@SUM(A1)", "@wp:en(1)", "@wp:en|cmd", " =1", "\t1"]
    output = site.cli("sql", f"SELECT unnest({codes + texts}) AS text, -2".replace("\\t", "\t"), "--format", "csv")
    rows = list(csv.reader(output.stdout.splitlines()))[1:]
    assert rows == [[each, "-2"] for each in (*codes, *(f"'{text}" for text in texts))]
