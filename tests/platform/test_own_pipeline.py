"""A user's pipeline comes in as the built-in ones do, and a broken one harms no other."""

import json
import shutil
import sys

import duckdb
import pytest
from fastapi.testclient import TestClient

from fr_assets import Column, Table
from fr_assets.catalog.scaffold import write_pipeline
from fr_assets.catalog.validation import RESERVED_BY_DAGSTER
from fr_assets.resources import duck
from fr_assets.resources.errors import UsageError
from fr_assets.web.app import create_app
from tests.events import banner, banner_file
from tests.examples import write_examples
from tests.site import problems

PLEDGES = [
    "id,dt,banner,amount",
    "a,2025-12-02T10:00:00Z,B1,20",
    "a,2025-12-02T10:00:00Z,B1,20",
    "b,2025-12-02T11:00:00Z,B1,5",
    "c,2025-12-02T12:00:00Z,B2,2",
    "d,2025-12-02T13:00:00Z,B2,lots",
]


def new(site, name):
    """Modules are imported once in a process, so edit the files before the next use of the site."""
    with site.open() as (home, _):
        return write_pipeline(home, name)[0]


def edit(file, old, changed):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, changed))


def get(site, address):
    with site.open() as (home, _):
        return TestClient(create_app(home)).get(address)


def test_new_writes_a_pipeline_that_has_rows_after_a_run(site):
    site.cli("new", "signups")
    site.cli("run")
    assert site.rows("SELECT count(*) FROM signups") == [(4,)]
    assert site.rows("SELECT day::VARCHAR, kind, event_count, amount FROM signups_daily ORDER BY ALL") == [
        ("2025-12-01", "signup", 1, 0),
        ("2025-12-02", "gift", 2, 17.5),
        ("2025-12-02", "signup", 1, 0),
    ]
    assert get(site, "/signups/days.csv").text.splitlines()[1:] == ["2025-12-01,1,0.00", "2025-12-02,3,17.50"]
    site.put("signups-20251203.jsonl", [{"dt": "2025-12-03T00:00:00Z", "kind": "refund", "amount": -1}])
    assert problems(site.run()) == {
        "no_negative_totals": "signups_daily 2025-12-03: the amount of 2025-12-03 is negative."
    }


@pytest.mark.parametrize("name", ["order", "lines", "json", "typed"])
def test_new_takes_a_word_of_sql_or_python_as_a_name(site, name):
    new(site, name)
    site.run()
    assert site.rows(f"SELECT sum(event_count) FROM {name}_daily") == [(4,)]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("../up", "lower-case letters"),
        ("My-Logs", "lower-case letters"),
        ("input", "reserved by Dagster"),
        ("class", "reserved by Dagster"),
        ("traffic", "pipeline name traffic is taken"),
        ("requests", "table name requests is taken by the pipeline traffic"),
        ("pageviews_per_editor", "is taken by the pipeline editors"),
        ("health", "page name health is taken"),
        ("my_page_changes", "go to the source page_changes"),
    ],
)
def test_new_refuses_a_name_that_cannot_work_and_writes_nothing(site, name, cause):
    with pytest.raises(UsageError, match=cause):
        new(site, name)
    assert [*site.inbox.iterdir(), *site.folder.glob("pipelines/*")] == []


def test_the_reserved_names_are_those_of_this_dagster():
    from dagster._core.definitions.utils import DISALLOWED_NAMES

    assert RESERVED_BY_DAGSTER == DISALLOWED_NAMES


def test_new_overwrites_nothing(site):
    file = new(site, "signups") / "assets.py"
    edit(file, "Events by day", "Mine")
    with pytest.raises(UsageError, match="exists already"):
        new(site, "signups")
    assert "Mine" in file.read_text()


def test_the_example_of_the_manual(site):
    write_examples("own-pipeline.md", site.folder)
    site.put("pledges-20251202.csv", PLEDGES)
    site.put(banner_file(), [banner()])
    site.run()
    daily = "SELECT banner, amount, impressions FROM pledges_daily ORDER BY banner"
    assert site.rows(daily) == [("B1", 25, 10), ("B2", 2, None)]
    assert site.rows("SELECT line_number, reason FROM rejected_lines") == [(6, "amount is not a whole number")]
    assert 'href="pledges"' in get(site, "/data-health").text
    assert get(site, "/pledges/banners.csv?banner=b1").text.splitlines()[1:] == ["B1,25,10"]
    assert "data-chart" in get(site, "/pledges").text
    assert site.cli("pledged").stdout == "27\n"

    site.put(banner_file("20251202-003000"), [banner("2025-12-02T00:20:00Z")])
    site.settings["pledges"] = {"min_amount": 6}
    site.run()
    assert site.rows(daily) == [("B1", 20, 20)]


def test_an_installed_package_registers_by_entry_point(site, tmp_path):
    write_examples("own-pipeline.md", tmp_path)
    packages = (tmp_path / "pipelines").rename(tmp_path / "site-packages")
    (metadata := packages / "pledges-1.0.dist-info").mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: pledges\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text("[fr_assets.pipelines]\npledges = pledges\ngone = not_installed\n")
    site.python_path.append(packages)
    site.put("pledges-20251202.csv", PLEDGES)
    errors = site.cli("run", status=1).stderr
    assert "The pipeline gone is left out: not_installed: ModuleNotFoundError" in errors
    assert site.cli("pledged").stdout == "27\n"
    assert "[pledges]" in (site.folder / "fr-assets.toml").read_text()


OLD_STYLE = """
from fr_assets.graph.derived import Derived
from fr_assets.ingest.json_lines import JsonLines
from fr_assets.ingest.source import FILENAME, LINE_NUMBER, Source
from fr_assets.pipeline import Pipeline
from fr_assets.settings import Settings
"""


def test_the_imports_of_the_first_release_still_work():
    import fr_assets

    exec(OLD_STYLE, names := {})
    del names["__builtins__"]
    assert names == {name: getattr(fr_assets, name) for name in names}
    assert names["Settings"](editors={"top_k": 3}).editors.top_k == 3


@pytest.mark.parametrize(
    ("old", "changed", "cause"),
    [
        ("sql = sql_beside(__file__)", "sql = = 1", "assets.py, line 23: SyntaxError: invalid syntax"),
        ("sql = sql_beside(__file__)", "import absent", "assets.py, line 23: ModuleNotFoundError: No module named"),
        ("sql = sql_beside(__file__)", "raise SystemExit(3)", "assets.py, line 23: SystemExit: 3"),
        ("def pipeline(", "def other(", "a file assets.py that defines `pipeline`"),
        ("    return Pipeline(", "    Pipeline(", "must be a Pipeline"),
        ('sql("events")', 'sql("absent")', "sql/absent.sql"),
        ('sql("page_days")', 'sql("absent")', "sql/absent.sql"),
        (
            'Table("mine_daily"',
            'Table("banner_events"',
            "banner_events is taken by the pipeline fundraising",
        ),
        ('Table("mine_daily"', 'Table("rejected_lines"', "table name rejected_lines is taken by fr-assets itself"),
        ('Table("mine_daily"', 'Table("mine"', "declares the table mine twice"),
        ('Table("mine_daily"', 'Table("Banner_Events"', "must be lower-case"),
        ('Table("mine_daily"', 'Table("mine_lines_add_up"', "Dagster output mine_lines_add_up twice"),
        ('Table("mine_daily"', 'Table("pgehres__files"', "pgehres__files is taken by the pipeline fundraising"),
        ('"mine_logs"', '"edit_logs"', "source name edit_logs is taken by the pipeline traffic"),
        ('"BIGINT"', '"NUMBERS"', "mine_daily.event_count has the unknown type NUMBERS"),
        ("[EVENTS])", '["absent"])', "mine_daily reads absent, which no working pipeline makes"),
        ("[EVENTS])", '["pgehres/files"])', "which is not in the lake"),
        ("[EVENTS])", "[EVENTS, DAILY])", "mine_daily is made from itself"),
        ("(?P<stamp>", "((?P<stamp>", "missing )"),
        ('example="mine-', 'example="other-', "does not fit its example"),
        ("KIND, EVENT_COUNT, AMOUNT))", "KIND, EVENT_COUNT, AMOUNT), private=True)", "must not read the private table"),
        ("first_day=settings.first_day,", 'first_day="2025-01-01",', "must be a datetime.date"),
        ("steps=[", "steps=[DAILY, ", "a Table does not belong among its steps"),
    ],
)
def test_a_broken_pipeline_is_named_with_its_file_and_cause_and_the_others_run(site, old, changed, cause):
    folder = new(site, "mine")
    edit(folder / "assets.py", old, changed)
    site.put(banner_file(), [banner()])
    (error,) = site.run().load_errors
    assert error.startswith(f"The pipeline mine is left out: {folder}")
    assert cause in error
    assert site.status()["errors"] == [error]
    assert site.rows("SELECT sum(count) FROM bannerimpressions", "pgehres") == [(10,)]


def test_a_broken_pipeline_takes_only_its_readers_with_it(site):
    first, reader, _ = (new(site, name) for name in ("c_first", "b_reader", "a_other"))
    edit(reader / "assets.py", "[EVENTS])", '[EVENTS, "c_first_daily"])')
    edit(first / "assets.py", "[EVENTS])", '["absent"])')
    for name in [name for name in sys.modules if name.startswith("fr_home_")]:
        del sys.modules[name]
    assert [error.split()[2] for error in site.run().load_errors] == ["c_first", "b_reader"]
    assert site.rows("SELECT count(*) FROM a_other") == [(4,)]


@pytest.mark.thorough
def test_it_shows_everywhere_and_loses_nothing_while_it_is_broken(site, tmp_path):
    write_examples("own-pipeline.md", site.folder)
    toml = f'alert_command = ["tee", "{tmp_path / "mailbox"}"]\n[pledges]\nmin_amount = 2\n'
    (site.folder / "fr-assets.toml").write_text(toml)
    site.put("pledges-20251202.csv", PLEDGES)
    site.cli("run")
    loaded = json.loads(site.cli("status", "--format", "json").stdout)["files"]

    settings = site.folder / "pipelines/pledges/settings.py"
    edit(settings, "SECTIONS = ", "1 / 0\nSECTIONS = ")
    site.put(banner_file(), [banner()])
    cause = "pipelines/pledges/settings.py, line 10: ZeroDivisionError"
    assert cause in site.cli("run", status=1).stderr
    assert cause in (tmp_path / "mailbox").read_text()
    assert cause in site.cli("sql", "SELECT 1").stderr
    assert cause in get(site, "/data-health").text
    assert str(site.folder) not in get(site, "/data-health").text

    edit(settings, "1 / 0\n", "")
    assert "loaded" not in site.cli("run").stdout
    assert json.loads(site.cli("status", "--format", "json").stdout)["files"][1:] == loaded
    assert site.cli("pledged").stdout == "27\n"


@pytest.mark.parametrize(("file", "loaded"), [("events", 0), ("daily", 4)])
def test_a_mistake_in_a_query_names_the_sql_file(site, file, loaded):
    query = new(site, "mine") / f"sql/{file}.sql"
    edit(query, "kind,", "knid,")
    site.put(banner_file(), [banner()])
    (failure,) = site.run(may_fail=True).failures
    assert "knid" in failure
    assert str(query) in failure
    assert site.rows("SELECT count(*) FROM mine") == [(loaded,)]
    assert site.rows("SELECT sum(count) FROM bannerimpressions", "pgehres") == [(10,)]


def test_a_missing_column_and_a_mistake_in_a_check_are_named(site):
    folder = new(site, "mine")
    edit(folder / "sql/daily.sql", "AS event_count", "AS n")
    (failure,) = site.run(may_fail=True).failures
    assert 'does not have a column named "event_count"' in failure

    folder = new(site, "other")
    edit(folder / "sql/no_negative_totals.sql", "GROUP BY", "GROUP BY absent,")
    problem = problems(site.run(may_fail=True))["no_negative_totals"]
    assert problem.endswith(f"see {folder / 'sql/no_negative_totals.sql'}.")


def test_a_broken_page_or_command_leaves_the_others(site, caplog):
    folder = new(site, "mine")
    edit(folder / "assets.py", 'Field("day", "Day")', 'Field("absent", "Day")')
    (folder / "commands.py").write_text("import click\nCOMMANDS = [click.Command('run')]\n")
    site.run()
    assert (get(site, "/mine").status_code, get(site, "/data-health").status_code) == (500, 200)
    assert "The page mine failed: KeyError: 'absent'" in caplog.text
    listed = site.cli("--help")
    assert "the command name run is taken" in listed.stderr
    assert "compare" in listed.stdout


def test_rejected_lines_of_a_removed_pipeline_are_still_purged(site):
    folder = new(site, "mine")
    site.put("mine-20251203.jsonl", ["not JSON"])
    site.run()
    shutil.rmtree(folder)
    site.settings["retention_days"] = 0
    assert site.run(load=False, purge=True).purged == {"rejected_lines": 1}


def test_a_table_that_turns_private_is_shut_and_named_once_retention_cannot_reach_it(site):
    write_examples("own-pipeline.md", site.folder)
    site.put("pledges-20251202.csv", PLEDGES)
    site.cli("run")
    edit(
        site.folder / "pipelines/pledges/assets.py", "FILENAME, LINE_NUMBER))", "FILENAME, LINE_NUMBER), private=True)"
    )
    site.cli("run")
    assert (site.folder / "lake/pledges").stat().st_mode & 0o777 == 0o700
    shutil.rmtree(site.folder / "pipelines/pledges")
    assert "[pledges]" in (site.folder / "fr-assets.toml").read_text()
    assert f"declares them: {site.folder / 'lake/pledges'}." in site.cli("purge").stderr


def test_a_file_is_no_pipeline(site):
    (site.folder / "pipelines").mkdir(parents=True)
    (site.folder / "pipelines/mine.py").write_text("pipeline = None\n")
    (error,) = site.run().load_errors
    assert "mine.py: it must be a folder" in error


@pytest.mark.parametrize("day", ["infinity", "-infinity", "10000-01-01", None])
def test_a_day_that_is_no_partition_is_an_error(tmp_path, day):
    table = Table("signups", "", (Column("day", "DATE", ""), Column("plan", "VARCHAR", "")))
    rows = "SELECT unnest([DATE '2025-12-02', $day::DATE]) AS day, 'free' AS plan, 0 AS file"
    with duckdb.connect() as connection, pytest.raises((ValueError, duckdb.ConversionException)):
        duck.write_by_piece(connection, table, rows, {"day": day}, tmp_path)
        duck.collect(connection, table, tmp_path, ["signups.jsonl"])
