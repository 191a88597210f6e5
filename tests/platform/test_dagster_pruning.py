"""Old runs go, and Dagster shows and starts the same as before."""

from functools import partial

import dagster as dg
import pytest
import sqlalchemy as sa

from fr_assets import after_update, build_defs
from fr_assets.orchestration import launch, pruning
from fr_assets.orchestration.pruning import prune_runs
from fr_assets.orchestration.tags import COMMAND_TAG, PURGE_TAG
from fr_assets.sensors.runs import AUTOMATIC_TAG
from tests.events import banner, banner_file
from tests.platform.dagster_view import (
    checks_shown,
    failed_partitions,
    latest_events,
    open_instance,
    rows_shown,
    unsynced,
)
from tests.platform.forked import KILLED, command

DAYS = dg.StaticPartitionsDefinition(["mon", "tue", "wed"])
OURS = {COMMAND_TAG: "run"}
CHECK = dg.AssetCheckKey(dg.AssetKey("table"), "is_sound")


@dg.asset(partitions_def=DAYS)
def table(context):
    """The run's tags say what becomes of the partition."""
    if not (version := context.run.tags.get("version")):
        raise dg.Failure("It has no version.")
    yield dg.AssetCheckEvaluation(CHECK.asset_key, CHECK.name, passed=False, description=version)
    yield dg.Output(None, data_version=dg.DataVersion(version))


def child(name, **options):
    return dg.asset(name=name, partitions_def=DAYS, deps=[table], **options)(lambda: None)


def run(instance, asset, day, tags=OURS, **version):
    result = dg.materialize([asset], instance=instance, partition_key=day, tags=tags | version, raise_on_error=False)
    return result.run_id


def add_run(instance, tags, status="SUCCESS"):
    return instance.add_run(dg.DagsterRun("job", tags=tags, status=dg.DagsterRunStatus[status])).run_id


def kept(instance):
    return instance.get_run_ids()[::-1]


def count(instance, name):
    with instance.event_log_storage.index_connection() as connection:
        return connection.scalar(sa.text(f"SELECT count(*) FROM {name}"))


@pytest.fixture
def instance(site, request):
    if server := getattr(request, "param", None):
        site.settings["dagster_mysql_url"] = request.getfixturevalue(f"{server}_url")
    with site.open() as (home, _), launch.open_instance(home) as instance:
        yield instance


@pytest.mark.parametrize("instance", [None, "mariadb"], indirect=True)
@pytest.mark.filterwarnings("ignore::dagster.BetaWarning")
def test_partitions_checks_and_downstream_assets_are_as_before(instance):
    children = {name: child(name) for name in ("made_from_a", "made_from_b", "made_from_second_a")}
    waiting = child("waiting", automation_condition=after_update())
    definitions = dg.Definitions(assets=[table, waiting, *children.values()])

    def shown():
        return (
            latest_events(instance, "table"),
            checks_shown(instance, [CHECK]),
            failed_partitions(instance, "table"),
            unsynced(instance, definitions),
        )

    def requested(cursor):
        result = dg.evaluate_automation_conditions(definitions, instance, cursor=cursor)
        return result.get_requested_partitions(waiting.key), result.cursor

    run(instance, table, "mon", version="first")
    theirs = []
    for version, name in zip("aba", children, strict=True):
        run(instance, table, "mon", version=version)
        theirs.append(run(instance, children[name], "mon", tags={}))
    for version in "aa":
        run(instance, table, "mon", version=version)
    run(instance, table, "tue")
    standing_failure = run(instance, table, "wed")
    last_failure = run(instance, table, "tue")
    _, cursor = requested(None)
    # An update that the user's asset has yet to see, in a run that is deleted.
    run(instance, table, "tue", version="c")
    last = run(instance, dg.asset(name="other")(lambda: None), None)
    before = shown()
    assert before[2:] == ({"wed"}, {"made_from_b"})

    prune_runs(instance, keep=1)
    assert kept(instance) == [*theirs, standing_failure, last_failure, last]
    assert shown() == before
    assert count(instance, "asset_check_executions") == 1
    assert len(instance.fetch_materializations(table.key, limit=100).records) == 6
    days, cursor = requested(cursor)
    assert (days, requested(cursor)[0]) == ({"tue"}, set())


def test_a_long_history_is_worked_off_in_batches(instance, monkeypatch):
    add = partial(add_run, instance)
    monkeypatch.setattr(pruning, "BATCH", 2)
    staying = [add({}), add(OURS, "STARTED"), add(OURS, "FAILURE"), add({AUTOMATIC_TAG: "seldom"})]
    old = [add({AUTOMATIC_TAG: "often"}), add({PURGE_TAG: "true"}), add(OURS), add(OURS)]
    newest = [add({AUTOMATIC_TAG: "often"}), add(OURS)]
    for left in (old[2:], [], []):
        prune_runs(instance, keep=2)
        assert kept(instance) == [*staying, *left, *newest]


@pytest.mark.thorough
def test_commands_prune_and_survive_a_kill_or_a_failure_in_it(site):
    def load(day, **options):
        site.put(banner_file(f"202512{day}-001500"), [banner(f"2025-12-{day}T00:01:02Z")])
        return command(site, "run", **options)

    site.settings["keep_runs"] = 1
    folder = site.folder / "dagster"
    assert load("01")[0] == 0
    with open_instance(site) as instance:
        (first,) = kept(instance)
        add_run(instance, OURS)
        # A file, where the folder of the run's captured output belongs.
        (logs := folder / "storage" / first).parent.mkdir(exist_ok=True)
        logs.touch()
        status, output = load("02")
        assert (status, "Could not delete Dagster's old runs" in output) == (0, True)
        logs.unlink()
        (logs / "compute_logs").mkdir(parents=True)
        assert load("03", killed_at="DELETE FROM runs")[0] == KILLED
        assert load("04")[0] == 0
        assert [each.status.value for each in instance.get_runs()] == ["SUCCESS", "FAILURE", "SUCCESS"]
        assert rows_shown(instance, "banner_events") == {f"2025-12-0{day}": 1 for day in range(1, 5)}
        assert unsynced(instance, build_defs(site.folder)) == set()
    assert not list(folder.rglob(f"{first}*"))
