"""Dagster shows what the ledger has."""

import shutil
from datetime import UTC, datetime

import dagster as dg
import pytest

from fr_assets import build_defs, partitions_of
from tests.editors.files import dump_file, edit, viewed
from tests.events import banner, banner_file
from tests.fundraising.helpers import Loader
from tests.platform.dagster_view import failed_checks, failed_partitions, open_instance, rows_shown, unsynced
from tests.platform.forked import command
from tests.servers import free_port

CELLS = "pgehres/bannerimpressions"


@pytest.fixture
def instance(site):
    (site.folder / "dagster").mkdir()
    with open_instance(site) as instance:
        yield instance


def from_the_ui(site, instance, keys, days=None, checks=None):
    job = build_defs(site.folder).resolve_implicit_global_asset_job_def()
    job = job.get_subset(asset_selection=set(map(dg.AssetKey.from_user_string, keys)), asset_check_selection=checks)
    tags = days and {"dagster/asset_partition_range_start": days[0], "dagster/asset_partition_range_end": days[1]}
    return job.execute_in_process(instance=instance, tags=tags, raise_on_error=False)


def failing(site, instance):
    with site.open() as (_, catalog):
        return failed_checks(instance, catalog)


def test_partitions_lie_around_the_data(site):
    def days(table):
        keys = partitions_of(table, site.folder).get_partition_keys()
        return keys[0], keys[-1]

    today = datetime.now(UTC).date()
    assert days("pageviews")[0] == str(today.replace(day=1))
    site.put("page_change-1.jsonl", [edit("2025-02-05")])
    site.put(dump_file("2025-03-05"), [viewed(10, 5)])
    site.put(banner_file(), [banner("2025-11-30T00:00:00Z"), banner(f"{today}T00:00:00Z")])
    assert days("banner_events")[0] == "2025-12-01"
    site.run()
    assert days("pageviews") == ("2025-03-01", "2025-03-31")
    assert days("pageviews_per_editor_monthly") == ("2025-02-01", "2025-03-01")
    assert days(CELLS) == ("2025-11-01", str(today.fromordinal(today.toordinal() + 1)))


@pytest.mark.thorough
def test_unsynced_shows_after_a_changed_setting_and_only_then(site, instance):
    site.put("page_change-1.jsonl", [edit("2025-12-01")])
    site.put(dump_file("2025-12-02"), [viewed(10, 5)])
    site.put(banner_file(), [banner()])
    assert command(site, "run")[0] == 0
    assert unsynced(instance, build_defs(site.folder)) == set()
    assert from_the_ui(
        site, instance, ["pageviews_per_editor_daily", "pageviews"], ("2025-12-01", "2025-12-04")
    ).success
    assert unsynced(instance, build_defs(site.folder)) == set()
    # It changes the events of that day, and nothing in MySQL.
    site.put(banner_file("20251202-003000"), [banner(statusCode="2")])
    assert command(site, "run")[0] == 0
    assert unsynced(instance, build_defs(site.folder)) == set()
    (site.folder / "fr-assets.toml").write_text("[editors]\ntop_k = 3")
    assert unsynced(instance, build_defs(site.folder)) == {"pageviews_top_pages_per_editor_monthly"}
    assert command(site, "run")[0] == 0
    assert unsynced(instance, build_defs(site.folder)) == set()


def test_a_backfill_says_why_a_day_is_empty_and_leaves_out_a_refused_one(site, instance):
    site.put(banner_file(), [banner()])
    keys = ["banner_events", CELLS]
    assert from_the_ui(site, instance, keys, ("2025-12-02", "2025-12-03")).success
    site.put(f"{banner_file('20251204-001500')}.gz", b"\x1f\x8b cut")
    result = from_the_ui(site, instance, keys, ("2025-12-02", "2025-12-04"))
    assert not result.success
    for key in keys:
        assert rows_shown(instance, key) == {"2025-12-02": 1, "2025-12-03": 0}
        assert failed_partitions(instance, key) == {"2025-12-04"}
    events = [each.materialization for each in result.get_asset_materialization_events()]
    assert {e.description for e in events if e.partition == "2025-12-03"} == {
        "0 rows: no file that is loaded gives it any input."
    }
    refused_on = {asset for asset, name in failing(site, instance) if name == "no_file_refused"}
    assert refused_on == {"raw/banner_event_logs", "banner_events", "rejected_lines"}


def test_a_day_whose_step_fails_is_not_materialized(site, instance, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    site.put(banner_file(), [banner()])
    monkeypatch.setattr("fr_assets.ingest.parse_job.parse", full_disk)
    keys = ["banner_events", "banner_activity"]
    assert not from_the_ui(site, instance, keys, ("2025-12-02", "2025-12-02")).success
    assert [rows_shown(instance, key) for key in keys] == [{}, {}]
    assert "No space left" in failing(site, instance)["banner_activity", "not_behind"]


@pytest.mark.thorough
def test_with_mysql_down_its_days_are_red_until_they_are_written(site, instance, mariadb_url):
    site.settings["mysql_url"] = f"mysql://fr:secret@127.0.0.1:{free_port()}/none"
    site.put(banner_file(), [banner()])
    assert command(site, "run")[0] == 1
    assert (failed_partitions(instance, CELLS), failed_partitions(instance, "banner_events")) == ({"2025-12-02"}, set())
    assert "Cannot connect" in failing(site, instance)[CELLS, "not_behind"]
    site.settings["mysql_url"] = mariadb_url
    assert command(site, "run")[0] == 0
    assert (failed_partitions(instance, CELLS), failing(site, instance)) == (set(), {})


@pytest.mark.thorough
def test_execute_looks_at_every_day(tmp_path, site, instance):
    site.put(banner_file(), [banner(f"2025-11-{day:02}T00:00:00Z") for day in range(1, 12)])
    site.run()
    Loader(site.folder).execute("DELETE FROM bannerimpressions WHERE timestamp LIKE '2025-11-02%'")
    check = dg.AssetCheckKey(dg.AssetKey.from_user_string(CELLS), "totals_match_lake")
    from_the_ui(site, instance, [], checks={check})
    assert "2025-11-02" in failing(site, instance)[CELLS, "totals_match_lake"]
    source_check = dg.AssetCheckKey(dg.AssetKey(["raw", "banner_event_logs"]), "no_file_refused")
    assert from_the_ui(site, instance, [], checks={source_check}).success


@pytest.mark.thorough
def test_a_run_lists_each_file_and_a_new_instance_is_told_everything(site):
    names = [banner_file(f"20251202-{slot // 4:02}{slot % 4 * 15:02}00") for slot in range(17)]
    for number, name in enumerate(names, 1):
        site.put(name, [banner()] * number)
    command(site, "run")
    with open_instance(site) as instance:
        (record,) = instance.fetch_observations(dg.AssetKey(["raw", "banner_event_logs"]), limit=5).records
    listed = [each.data for each in record.asset_observation.metadata["files"].records]
    assert listed == [{"file": name, "consumed": n, "ignored": 0, "invalid": 0} for n, name in enumerate(names, 1)]
    shutil.rmtree(site.folder / "dagster")
    site.put("page_change-1.jsonl", [edit("2025-12-01")])
    command(site, "run")
    with open_instance(site) as instance:
        assert rows_shown(instance, "banner_events") == {"2025-12-02": 153}


def test_the_graph_says_where_files_go_and_which_table_is_the_copy(site):
    specs = {each.key.to_user_string(): each for each in build_defs(site.folder).resolve_all_asset_specs()}
    assert f"into `{site.inbox}`" in specs["raw/banner_event_logs"].description
    assert specs["cassandra/edits_per_editor"].group_name == "editors/cassandra"
    assert specs["edits_per_editor"].group_name == "editors"
