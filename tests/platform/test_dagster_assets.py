"""A user's Dagster assets read the tables and run after them."""

import runpy
import sys
from datetime import date

import dagster as dg
import pandas as pd
import pytest

import fr_assets
from fr_assets import CassandraResource, LakeResource, MySQLResource, build_defs, partitions_of
from fr_assets.catalog import scaffold
from fr_assets.resources.errors import DeclarationError
from tests.events import banner, banner_file
from tests.examples import write_examples
from tests.servers import free_port

EVENTS = ["banner_events", "rejected_lines"]


@pytest.fixture
def site(site, monkeypatch):
    monkeypatch.setenv("FR_HOME", str(site.folder))
    site.put(banner_file(), [banner(), banner(), banner("2025-11-03T00:00:00Z", banner="B2")])
    return site


@pytest.fixture
def instance():
    with dg.DagsterInstance.ephemeral() as instance:
        yield instance


def with_ours(*assets):
    return dg.Definitions.merge(build_defs(), dg.Definitions(assets=assets))


def materialize(definitions, keys, instance=None, **options):
    job = definitions.resolve_implicit_global_asset_job_def()
    selection = [dg.AssetKey.from_user_string(key) for key in keys]
    return job.execute_in_process(instance=instance, asset_selection=selection, **options)


def events_of(result, key):
    events = [each.materialization for each in result.get_asset_materialization_events()]
    return [each for each in events if each.asset_key.to_user_string() == key]


def facts(result, key):
    (event,) = events_of(result, key)
    return {name: each.value for name, each in event.metadata.items()}


def test_downstream_assets_run_in_the_run_that_loads_the_file(site):
    write_examples("dagster.md", site.folder)
    keys = [*EVENTS, "banner_activity", "pgehres/bannerimpressions", "top_banner", "stored_totals"]
    result = materialize(build_defs(), keys)
    assert facts(result, "top_banner") == {"banner": "B1", "requests": 20}
    assert facts(result, "stored_totals") == {"stored": 30, "logged": 3}
    assert [each.partition for each in events_of(result, "banner_events")] == ["2025-11-03", "2025-12-02"]


def test_an_input_is_the_rows_of_the_partition(site):
    write_examples("dagster.md", site.folder)
    result = materialize(build_defs(), ["banner_events", "events_of_the_day"], partition_key="2025-12-02")
    assert facts(result, "events_of_the_day") == {"events": 2}
    assert [each.partition for each in events_of(result, "banner_events")].count("2025-12-02") == 1
    assert facts(materialize(build_defs(), ["events_of_the_day"], partition_key="2025-12-09"), "events_of_the_day") == {
        "events": 0
    }


def test_a_month_reads_its_days(site):
    site.run()

    @dg.asset(partitions_def=dg.MonthlyPartitionsDefinition("2025-01-01"))
    def monthly(banner_events):
        return list(banner_events.day)

    definitions = with_ours(monthly)
    result = materialize(definitions, ["monthly"], partition_key="2025-11-01")
    assert result.output_for_node("monthly") == [pd.Timestamp("2025-11-03")]


def test_a_users_check_of_our_table_runs_after_it(site):
    @dg.asset_check(asset="banner_events")
    def three_events(fr_lake: LakeResource):
        return dg.AssetCheckResult(passed=len(fr_lake.query("FROM banner_events")) == 3)

    result = materialize(dg.Definitions.merge(build_defs(), dg.Definitions(asset_checks=[three_events])), EVENTS)
    assert [each.passed for each in result.get_asset_check_evaluations() if each.check_name == "three_events"] == [True]


def test_a_downstream_asset_does_not_run_after_a_failure(site, monkeypatch):
    monkeypatch.setenv("FR_MYSQL_URL", f"mysql://fr:secret@127.0.0.1:{free_port()}/none")

    @dg.asset(deps=[["pgehres", "bannerimpressions"]])
    def mine(): ...

    result = materialize(with_ours(mine), [*EVENTS, "pgehres/bannerimpressions", "mine"], raise_on_error=False)
    assert (result.success, events_of(result, "mine")) == (False, [])


def test_another_code_location_reads_the_tables(site):
    write_examples("dagster.md", site.folder)
    site.run()
    own_project = site.folder / "my_project/definitions.py"
    own_project.write_text(own_project.read_text().replace("build_defs", "external_defs"))
    definitions = runpy.run_path(str(own_project))["defs"]
    assert materialize(definitions, ["event_count"]).output_for_node("event_count") == 3


def test_a_stored_table_is_no_input(site):
    @dg.asset(ins={"cells": dg.AssetIn(["pgehres", "bannerimpressions"])})
    def mine(cells): ...

    with pytest.raises(dg.Failure, match="fr_mysql"):
        materialize(with_ours(mine), ["mine"])


@pytest.mark.parametrize("on_servers", [False, True])
def test_the_stores_are_resources(site, monkeypatch, request, on_servers):
    if on_servers:
        for setting, fixture in {"mysql_url": "mariadb_url", "cassandra_url": "cassandra_url"}.items():
            site.settings[setting] = request.getfixturevalue(fixture)
            monkeypatch.setenv(f"FR_{setting.upper()}", site.settings[setting])
    revision = {"rev_id": 1, "rev_dt": "2025-12-02T12:00:00Z", "editor": {"user_central_id": 7}}
    edit = {"page_change_kind": "edit", "wiki_id": "enwiki", "page": {"page_id": 1, "namespace_id": 0}}
    site.put("page_change-1.jsonl", [edit | {"revision": revision}])
    site.run()

    @dg.asset
    def mine(fr_mysql: MySQLResource, fr_cassandra: CassandraResource):
        with fr_mysql.connect() as connection:
            connection.exec_driver_sql("CREATE TABLE own (n INTEGER)")
            connection.exec_driver_sql("INSERT INTO own SELECT sum(count) FROM bannerimpressions")
        edits = "SELECT page_type, edit_count FROM edits_per_editor WHERE user_central_id = ? AND day = ?"
        return fr_cassandra.query(edits, [7, date(2025, 12, 2)]).to_dict("records")

    assert materialize(with_ours(mine), ["mine"]).output_for_node("mine") == [{"page_type": "content", "edit_count": 1}]
    assert site.rows("SELECT n FROM own", "pgehres") == [(30,)]


def test_build_defs_takes_a_home_and_more_pipelines(site, tmp_path, monkeypatch):
    monkeypatch.setenv("FR_HOME", str(tmp_path / "another"))
    template = runpy.run_path(str(scaffold.TEMPLATE / "assets.py"))["pipeline"]
    site.put("my_pipeline-20251202.jsonl", [{"dt": "2025-12-02T00:00:00Z", "kind": "gift"}])

    @dg.asset
    def mine(my_pipeline_daily, fr_lake: LakeResource):
        return len(my_pipeline_daily), len(fr_lake.query("FROM my_pipeline WHERE kind = $kind", {"kind": "gift"}))

    definitions = dg.Definitions.merge(build_defs(site.folder, [template]), dg.Definitions(assets=[mine]))
    assert materialize(definitions, ["my_pipeline", "my_pipeline_daily", "mine"]).output_for_node("mine") == (1, 1)
    assert not (tmp_path / "another").exists()
    with pytest.raises(DeclarationError, match="is taken"):
        build_defs(site.folder, [template, template])


FILES = {
    "a_needs_b.py": "@dg.asset\ndef second(first, answer: dg.ResourceParam[int]): return first + answer",
    "b_whole.py": "import my_resources as own\n@dg.asset\ndef first(banner_events): return len(banner_events)\n"
    "defs = dg.Definitions.merge(fr_assets.build_defs(), dg.Definitions([first], resources={'answer': own.ANSWER}))",
    "clash.py": "@dg.asset\ndef banner_events(): ...",
    "raises.py": "1 / 0",
    "scheduled.py": "@dg.asset\ndef weekly(banner_events): ...\n"
    "mondays = dg.ScheduleDefinition(name='mondays', target=[weekly], cron_schedule='0 0 * * 1')",
    "unknown_input.py": "@dg.asset\ndef lost(no_such_table): ...",
}


def test_a_file_in_defs_that_does_not_load_is_left_out_and_shown(site):
    (site.folder / "defs").mkdir()
    for name, code in FILES.items():
        text = f"import dagster as dg, fr_assets\n{code}\n"
        (site.folder / "defs" / name).write_text(text)
    (site.folder / "defs/my_resources.py").write_text("ANSWER = 39\n")
    definitions = build_defs()
    specs = {spec.key.to_user_string(): spec for spec in definitions.resolve_all_asset_specs()}
    errors = sorted(spec.description for spec in specs.values() if spec.group_name == "left_out")
    assert [error.split()[0] for error in errors] == ["defs/clash.py", "defs/raises.py", "defs/unknown_input.py"]
    assert "raises.py, line 2: ZeroDivisionError" in errors[1]
    assert "no_such_table" in errors[2]
    assert {key for key, spec in specs.items() if spec.automation_condition} == {"first", "second"}
    assert materialize(definitions, [*EVENTS, "first", "second"]).output_for_node("second") == 42


FIRST = "@dg.asset(partitions_def=fr_assets.partitions_of('mine'))\ndef first(mine): ..."


@pytest.mark.parametrize(
    ("other", "watched"),
    [
        ("from .first_file import first\n@dg.asset(deps=[first])\ndef second(): ...", {"first", "second"}),
        ("from first_file import first\n@dg.asset(deps=[first])\ndef second(): ...", {"first", "second"}),
        ("from .first_file import first\ndefs = dg.Definitions([first])", {"first"}),
        ("@dg.observable_source_asset\ndef outside(): ...", {"first"}),
        ("own = dg.AutomationConditionSensorDefinition('own', target=dg.AssetSelection.all())", None),
    ],
)
def test_files_in_defs_work_together_in_the_home_that_is_given(site, tmp_path, monkeypatch, other, watched):
    monkeypatch.setenv("FR_HOME", str(tmp_path / "another"))
    monkeypatch.setattr(sys, "meta_path", [each for each in sys.meta_path if not hasattr(each, "folder")])
    with site.open() as (home, _):
        scaffold.write_pipeline(home, "mine")
    (site.folder / "defs").mkdir()
    for name, code in {"before.py": other, "first_file.py": FIRST}.items():
        (site.folder / "defs" / name).write_text(f"import dagster as dg, fr_assets\n{code}\n")
    definitions = build_defs(site.folder)
    dg.Definitions.validate_loadable(definitions)
    assert [spec.description for spec in definitions.resolve_all_asset_specs() if spec.group_name == "left_out"] == []
    selections = {each.name: each.asset_selection for each in definitions.sensors}
    ours = selections.get("downstream_assets")
    assert (ours and {key.path[0] for key in ours.resolve(definitions.resolve_asset_graph())}) == watched


def test_after_update_asks_for_each_changed_day_once_and_drops_no_update(site, instance):
    site.run()

    @dg.asset(partitions_def=partitions_of("banner_events"), automation_condition=fr_assets.after_update())
    def mine(banner_events): ...

    definitions, cursor = with_ours(mine), None

    def requested():
        nonlocal cursor
        result = dg.evaluate_automation_conditions(definitions, instance, cursor=cursor)
        cursor = result.cursor
        return result.get_requested_partitions(mine.key)

    def load(*days):
        site.put(banner_file("20251202-003000"), [banner(f"{day}T09:00:00Z") for day in days])
        materialize(definitions, EVENTS, instance)

    materialize(definitions, EVENTS, instance)
    assert requested() == {"2025-11-03", "2025-12-02"}
    assert requested() == set()
    load("2025-11-03")
    assert requested() == {"2025-11-03"}
    # The asset's run ends after a further update, which it has not seen.
    load("2025-11-03", "2025-11-03")
    instance.report_runless_asset_event(dg.AssetMaterialization(mine.key, partition="2025-11-03"))
    assert requested() == {"2025-11-03"}
    assert requested() == set()
