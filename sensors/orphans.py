"""Ending the runs whose code server is gone. Dagster would show them as in progress for ever."""

import json
import socket

import dagster as dg

IN_PROGRESS = [dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.CANCELING]
# Dagster's launcher notes here which code server it gave the run to.
SERVER_TAG = ".dagster/grpc_info"
MESSAGE = "Dagster was stopped during this run."


def end_orphaned_runs(instance: dg.DagsterInstance) -> None:
    """Leaves alone the runs of commands and of servers on a TCP port, which may well be alive."""
    for run in instance.get_runs(dg.RunsFilter(statuses=IN_PROGRESS)):
        path = json.loads(run.tags.get(SERVER_TAG, "{}")).get("socket")
        if path and _is_gone(path):
            if run.status == dg.DagsterRunStatus.CANCELING:
                instance.report_run_canceled(run, MESSAGE)
            else:
                instance.report_run_failed(run, MESSAGE)


def _is_gone(path: str) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        probe.settimeout(1)
        try:
            probe.connect(path)
        except OSError as error:
            return isinstance(error, FileNotFoundError | ConnectionRefusedError)
    return False
