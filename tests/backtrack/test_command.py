"""The real command and the real code location."""

import subprocess
import sys

import dagster as dg

from fr_assets.orchestration.assets import table_assets
from fr_assets.orchestration.launch import open_instance
from fr_assets.orchestration.partitions import data_spans
from fr_assets.orchestration.specs import asset_key
from fr_assets.pipelines.backtrack.tables import task_table_name
from tests.backtrack.tasks import EVENT, home_task, loose_task

STAMPED = f"SELECT {EVENT}, '@[{{yyyyMMddHHmm00}}-{{10minute}}]' stamp"


def test_a_list_from_the_shell_runs_in_dagster_and_a_broken_file_fails_alone(site):
    good = loose_task(site, "daily-stamp", STAMPED, event_desc={"made": "Made up"})
    broken = good.with_name("broken.json")
    broken.write_text("{")
    home_task(site, "not_asked_for", "nonsense")

    result = site.cli("backtrack", "-conf", good.parent / "d*.json", "--dry-run")
    assert "daily-stamp.json would write 1 row for" in result.stdout
    assert site.rows("FROM ta_dictionary") == []

    result = site.cli("user_event_import", "-conf", broken, good, "--date", "2018-07-01 15:13:23.234", status=1)
    assert "The new appid shop is project 0" in result.stdout
    assert "broken.json failed: it is not valid JSON" in result.stderr
    assert "not_asked_for" not in result.stderr
    good.unlink()
    assert site.rows("SELECT stamp FROM ta.v_event_0") == [("20180701150300",)]
    with site.open() as (home, _), open_instance(home) as instance:
        key = asset_key(task_table_name(good.name))
        made = instance.get_latest_materialization_event(key).asset_materialization
    assert (made.partition, made.metadata["event_desc"].value) == ("2018-07-01", {"made": "Made up"})


def test_a_pattern_that_matches_nothing_is_wrong_usage(site):
    assert "No task file matches" in site.cli("backtrack", "-conf", site.folder / "*.json", status=2).stderr


def test_the_code_location_loads_with_broken_and_oddly_named_tasks(site):
    home_task(site, "broken", "SELECT '@[{'")
    home_task(site, "a_b", "SELECT * FROM landing_events", property_desc={"n": "How many"})
    for name in ("a-b", "A b", "landing_events", "日报"):
        home_task(site, name, STAMPED, depends_on=["a_b", "elsewhere"])
    with site.open() as (home, catalog):
        specs = table_assets(catalog, data_spans(home, catalog)).specs_by_key
    assert len([key for key in specs if key.path[0] == "backtrack"]) == 6
    assert "is broken: the time macro" in specs[asset_key("backtrack/broken")].description
    spec = specs[asset_key("backtrack/a_b")]
    assert isinstance(spec.partitions_def, dg.DailyPartitionsDefinition)
    assert [dep.asset_key for dep in spec.deps] == [asset_key("landing_events")]
    assert spec.metadata["dagster/column_schema"].columns[-1].description == "How many"
    assert any("broken.json failed" in each for each in site.status()["errors"])


def test_without_task_files_the_sql_parser_is_not_imported(site):
    script = "import sys; from fr_assets.cli.session import Session; Session(); sys.exit('sqlglot' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], env=site.environment).returncode == 0
