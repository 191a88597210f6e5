"""The commands, as a user or a script meets them."""

import json
import subprocess
import sys
from datetime import date

import click
import dagster as dg
import pytest

from fr_assets.cli.options import Day
from fr_assets.home import Home
from fr_assets.resources.errors import UsageError
from tests.events import banner, banner_file

NAME = banner_file()


def test_run_backfill_and_retract_leave_their_runs_in_dagster(site):
    site.put(NAME, [banner(), banner("2025-11-03T00:00:00Z"), "bad"])
    site.put(banner_file("20251202-003000") + ".gz", b"")
    assert "Would read" in site.cli("run", "--dry-run").stdout
    assert site.status()["files"] == []
    assert "003000.log.gz: it is truncated" in site.cli("run", status=1).stderr
    assert site.cli("run", status=1).stdout.strip() == "Nothing else to do."
    (file,) = json.loads(site.cli("status", "--format", "json").stdout)["files"]
    assert (file["filename"], file["consumed"], file["invalid"]) == (NAME, 2, 1)
    site.cli("backfill", "--from", "2025-11-03", "--to", "2025-11-03", "--select", "bannerimpressions")
    total = "SELECT sum(count) AS n FROM bannerimpressions"
    assert json.loads(site.cli("sql", total, "--db", "pgehres", "--format", "json").stdout) == [{"n": 20}]
    site.cli("retract", f"{NAME}.gz")
    assert site.rows(total, "pgehres") == [(None,)]
    with dg.DagsterInstance.from_config(str(site.folder / "dagster")) as instance:
        runs = [(run.tags["fr-assets/command"], run.is_success) for run in instance.get_runs()]
        days = instance.get_materialized_partitions(dg.AssetKey(["pgehres", "bannerimpressions"]))
    assert runs == [("retract", True), ("backfill", True), ("run", False)]
    assert days == {"2025-11-03", "2025-12-02"}


TICK_OF_THE_SCHEDULE = """
import dagster as dg
from fr_assets.definitions import defs
daily_purge = defs.get_schedule_def("daily_purge")
if isinstance(daily_purge(), dg.RunRequest):
    defs.resolve_job_def(daily_purge.job_name).execute_in_process()
"""


@pytest.mark.thorough
def test_the_schedule_purges_what_is_past_retention(site):
    site.put(NAME, [banner(), "bad"])
    site.run()
    for days, left in ((1, 1), (0, 0)):
        site.settings["retention_days"] = days
        subprocess.run([sys.executable, "-c", TICK_OF_THE_SCHEDULE], env=site.environment, check=True)
        assert site.rows("SELECT count(*) FROM rejected_lines") == [(left,)]
    assert site.rows("SELECT sum(count) FROM bannerimpressions", "pgehres") == [(10,)]


def test_the_demo_leaves_servers_and_real_files_alone(demo, site):
    assert "The demo left your servers alone" in demo.printed
    assert "Nothing to do" in demo.cli("run").stdout
    site.put(banner_file("20200101-000000"), [banner()])
    assert "other than the demo's" in site.cli("demo", status=2).stderr


def test_the_demo_ends_on_one_screen_with_results_first(demo):
    lines = demo.printed.splitlines()
    assert lines[0] == "Which banner raises most"
    assert len(lines) < 24
    assert "warn" not in demo.printed.lower()


@pytest.mark.thorough
def test_dagster_keeps_its_runs_in_mysql_when_asked(site, mariadb, mariadb_url):
    site.settings["dagster_mysql_url"] = mariadb_url
    site.put(NAME, [banner()])
    site.cli("run")
    assert mariadb.execute(f"SELECT status FROM {mariadb_url.rpartition('/')[2]}.runs") == [("SUCCESS",)]
    assert "p%40ss" not in (site.folder / "dagster/dagster.yaml").read_text()


@pytest.mark.parametrize(
    ("toml", "cause"),
    [
        ('mysql_url = "postgres://me:hunter2@127.0.0.1/db"', "mysql_url"),
        ('mysql_url = "mysql://me:p@127.0.0.1/hunter2@127.0.0.1/db"', "%40"),
        ("setle_seconds = 3", "setle_seconds"),
        ("[fundraising]\nbanner_pattern = '('", "fundraising.banner_pattern"),
        ("not toml", "not valid TOML"),
    ],
)
def test_a_wrong_setting_is_one_sentence_without_the_password(site, toml, cause):
    (site.folder / "fr-assets.toml").write_text(toml)
    (line,) = site.cli("run", status=2).stderr.splitlines()
    assert cause in line
    assert "hunter2" not in line


@pytest.mark.parametrize("text", ["2025-01-02", "2025/01/02", "20250102", "2025-1-2", "2025/1/2"])
def test_spellings_of_a_day(text):
    assert Day().convert(text, None, None) == date(2025, 1, 2)


@pytest.mark.parametrize("text", ["202512", "2025112", "2025-12", "02-01-2025", "2025-02-30"])
def test_what_is_not_plainly_a_day_is_refused(text):
    with pytest.raises(click.BadParameter, match="not a day"):
        Day().convert(text, None, None)


def test_wrong_usage_names_the_remedy(site):
    assert "after --to" in site.cli("backfill", "--from", "2025-12-02", "--to", "2025-12-01", status=2).stderr
    assert "fr-assets status" in site.cli("retract", "nothing.log", status=1).stderr
    with pytest.raises(UsageError, match="add --db pgehres"):
        site.rows("SELECT * FROM bannerimpressions")
    with pytest.raises(UsageError, match="set FR_HOME"):
        Home(site.folder / "back\\slash")


def test_a_query_only_reads_and_only_the_lake(site, tmp_path):
    (tmp_path / "other.csv").write_text("a\n1\n")
    for query in [f"FROM '{tmp_path}/other.csv'", f"COPY (SELECT 1) TO '{tmp_path}/out.csv'", "SELECT 1; SELECT 2"]:
        with pytest.raises(UsageError):
            site.rows(query)
    for query in ["DELETE FROM files", "SELECT 1; DROP TABLE files", "WITH x AS (SELECT 1) DELETE FROM files"]:
        with pytest.raises(UsageError):
            site.rows(query, "pgehres")
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("fr_assets", "click duckdb pyarrow pydantic sqlalchemy dagster pandas"),
        ("fr_assets.cli", "duckdb pyarrow pydantic sqlalchemy dagster pandas"),
        ("fr_assets.cli.session", "dagster pandas scipy altair fastapi sqlglot pyspark cassandra ua_parser"),
    ],
)
def test_starting_imports_only_what_it_needs(module, unwanted):
    loaded = subprocess.check_output([sys.executable, "-c", f"import sys, {module}; print(*sys.modules)"], text=True)
    assert set(loaded.split()) & set(unwanted.split()) == set()


HELP_THEN_CATALOG = """
import pathlib, sys
from fr_assets.cli import cli
cli(["--help"], standalone_mode=False)
print(*sys.modules, file=sys.stderr)
from fr_assets.catalog.catalog import Catalog, Settings
Catalog(Settings(), pathlib.Path("no home"))
print(*sys.modules, file=sys.stderr)
"""


def test_the_pipelines_commands_and_pages_are_declared_without_their_libraries():
    done = subprocess.run([sys.executable, "-c", HELP_THEN_CATALOG], text=True, capture_output=True, check=True)
    for_help, for_catalog = (set(line.split()) for line in done.stderr.splitlines())
    assert for_help & {"duckdb", "pydantic"} == set()
    assert for_catalog & {"dagster", "altair", "scipy.special", "fastapi"} == set()
