"""A sensor starts a run when there is work, and gives up on work that keeps failing."""

import json
import socket
import time

import dagster as dg
import pytest
from dagster._core.remote_origin import RegisteredCodeLocationOrigin, RemoteJobOrigin, RemoteRepositoryOrigin

from fr_assets.sensors.orphans import SERVER_TAG, end_orphaned_runs
from fr_assets.sensors.runs import AUTOMATIC_TAG, WORK_TAG
from fr_assets.sensors.work import Retries, Work, work_sensor

QUEUE = {"run_coordinator": {"module": "dagster", "class": "QueuedRunCoordinator"}}
NO_QUEUE = {"run_coordinator": {"module": "dagster.core.run_coordinator", "class": "DefaultRunCoordinator"}}
# Dagster queues no run without one, and has no public way to make it.
ORIGIN = RemoteJobOrigin(RemoteRepositoryOrigin(RegisteredCodeLocationOrigin("here"), "all"), "job")


@dg.asset
def broken():
    raise ValueError("as always")


WORK = Work([broken.key], "the same")


def tick(instance, work, pause=0):
    sensor = work_sensor("watch", "", lambda: work, broken, 1, Retries(2, pause), takes_turns_with=["another"])
    definitions = dg.Definitions(assets=[broken], sensors=[sensor])
    result = sensor(dg.build_sensor_context(instance=instance, definitions=definitions))
    if isinstance(result, dg.RunRequest):
        dg.materialize([broken], instance=instance, tags=result.tags, raise_on_error=False)
    return result


def test_work_is_tried_a_bounded_number_of_times_until_it_changes():
    work = Work([broken.key], "the same")
    with dg.DagsterInstance.ephemeral() as instance:
        assert tick(instance, Work()).skip_message == "Everything is up to date."
        assert isinstance(tick(instance, work), dg.RunRequest)
        assert "last attempt failed" in tick(instance, work, pause=3600).skip_message
        assert isinstance(tick(instance, work), dg.RunRequest)
        with pytest.raises(dg.Failure, match="failed 2 times"):
            tick(instance, work)
        assert isinstance(tick(instance, Work([broken.key], "another file")), dg.RunRequest)


@pytest.fixture
def instance(tmp_path, request):
    with dg.DagsterInstance.local_temp(str(tmp_path), getattr(request, "param", QUEUE)) as instance:
        yield instance


@pytest.fixture
def an_hour_passes(monkeypatch):
    def advance():
        now = time.time
        monkeypatch.setattr(time, "time", lambda: now() + 3600)

    return advance


def add_run(instance, *events, tags=None, sensor="watch"):
    tags = {AUTOMATIC_TAG: sensor, WORK_TAG: WORK.signature} if tags is None else tags
    run = instance.add_run(dg.DagsterRun("job", tags=tags, remote_job_origin=ORIGIN))
    for event in events:
        report(instance, run, event)
    return run


def report(instance, run, event):
    instance.report_dagster_event(dg.DagsterEvent(f"PIPELINE_{event}", "job"), run.run_id)


@pytest.mark.parametrize("sensor", ["watch", "another"])
def test_a_queued_run_is_waited_for_however_long_and_then_gets_time_to_start(instance, an_hour_passes, sensor):
    run = add_run(instance, "ENQUEUED", sensor=sensor)
    for _ in range(6):
        add_run(instance, "ENQUEUED", tags={})
    an_hour_passes()
    assert "queue" in tick(instance, WORK).skip_message
    report(instance, run, "STARTING")
    assert tick(instance, WORK).skip_message == "A run is in progress."


def test_the_run_of_a_sensor_that_it_takes_no_turns_with_is_not_waited_for(instance):
    add_run(instance, "ENQUEUED", sensor="slow_stores")
    assert isinstance(tick(instance, WORK), dg.RunRequest)


@pytest.mark.parametrize("events", [[], ["ENQUEUED", "STARTING"], ["STARTING", "START"]])
def test_a_run_whose_process_died_counts_as_one_failure(instance, an_hour_passes, events):
    add_run(instance, *events)
    assert tick(instance, WORK).skip_message == "A run is in progress."
    an_hour_passes()
    assert isinstance(tick(instance, WORK), dg.RunRequest)
    with pytest.raises(dg.Failure, match="failed 2 times"):
        tick(instance, WORK)


@pytest.mark.parametrize("instance", [NO_QUEUE], indirect=True)
def test_runs_left_in_a_queue_that_was_switched_off_neither_block_nor_count(instance):
    for _ in range(2):
        add_run(instance, "ENQUEUED")
    assert isinstance(tick(instance, WORK, pause=3600), dg.RunRequest)


def served_by(**server):
    return {SERVER_TAG: json.dumps(server)}


def test_a_dead_run_does_not_keep_its_place_ahead_of_the_queue(instance, tmp_path):
    dead = add_run(instance, "START", tags=served_by(socket=str(tmp_path / "gone")))
    add_run(instance, "ENQUEUED")
    tick(instance, WORK)
    assert instance.get_run_by_id(dead.run_id).is_failure


def test_only_runs_whose_code_server_is_gone_are_ended(instance, tmp_path, monkeypatch):
    # The whole path could be too long for a socket.
    monkeypatch.chdir(tmp_path)
    with socket.socket(socket.AF_UNIX) as alive, socket.socket(socket.AF_UNIX) as killed:
        alive.bind("alive")
        alive.listen()
        killed.bind("killed")
        cases = [
            ("START", served_by(socket="gone"), "FAILURE"),
            ("STARTING", served_by(socket="killed"), "FAILURE"),
            ("CANCELING", served_by(socket="gone"), "CANCELED"),
            ("SUCCESS", served_by(socket="gone"), "SUCCESS"),
            ("START", served_by(socket="alive"), "STARTED"),
            ("START", served_by(host="localhost", port=4000), "STARTED"),
            ("START", {"fr-assets/command": "run"}, "STARTED"),
        ]
        runs = [add_run(instance, event, tags=tags) for event, tags, _ in cases]
        end_orphaned_runs(instance)
    assert [instance.get_run_by_id(run.run_id).status.name for run in runs] == [status for *_, status in cases]
