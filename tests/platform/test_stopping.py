"""Whatever stops `fr-assets up` stops all that it started."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import dagster as dg
import httpx
import pytest

from fr_assets.sensors.runs import AUTOMATIC_TAG
from tests.platform.services import eventually, running_up

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Processes are looked up in /proc.")

PARENT = """
import pathlib, signal, sys, time
from fr_assets.cli import processes
processes.STOP_SECONDS = 0.5
with processes.until_stop_signal(), processes.process_tree(sys.argv[1:], {}, pathlib.Path(), 1, signal.SIGTERM):
    time.sleep(600)
"""
DEAF_ASSET = """
import os, pathlib, signal, subprocess, time
import dagster as dg

@dg.asset
def deaf():
    for each in (signal.SIGINT, signal.SIGTERM):
        signal.signal(each, signal.SIG_IGN)
    subprocess.Popen(["sleep", "600"], start_new_session=True)
    pathlib.Path(os.environ["FR_HOME"], "worker").write_text(str(os.getpid()))
    time.sleep(600)
"""
# A backfill's run is like this one, but its daemon can take half a minute to launch it.
LAUNCH = """mutation {
    launchRun(executionParams: {selector: {
        repositoryLocationName: "fr_assets", repositoryName: "__repository__", jobName: "__ASSET_JOB",
        assetSelection: [{path: ["deaf"]}], assetCheckSelection: []
    }}) { __typename }
}"""


def processes_of(site):
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if f"FR_HOME={site.folder}".encode() in (folder / "environ").read_bytes().split(b"\0"):
                found.append(int(folder.name))
    return found


@pytest.fixture(autouse=True)
def nothing_outlives_a_failed_test(site):
    yield
    for pid in processes_of(site):
        with suppress(OSError):
            os.kill(pid, signal.SIGKILL)


def start_tree(site, script):
    command = [sys.executable, "-c", PARENT, "sh", "-c", f"trap '' INT TERM HUP; {script} echo; wait"]
    return subprocess.Popen(command, env=site.environment, stdout=subprocess.PIPE, start_new_session=True)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP], ids=lambda each: each.name)
def test_repeated_signals_end_children_that_ignore_them_or_have_left_the_group(site, stop):
    with start_tree(site, "sleep 600 & setsid sleep 600 &") as parent:
        parent.stdout.readline()
        for send in (os.kill, os.killpg):
            send(parent.pid, stop)
            time.sleep(0.1)
    assert (parent.returncode, processes_of(site)) == (0, [])


def test_the_group_ends_even_if_the_parent_is_killed(site):
    with start_tree(site, "sleep 600 &") as parent:
        parent.stdout.readline()
        parent.kill()
    eventually(lambda: processes_of(site), [])


@pytest.mark.thorough
def test_a_run_outlasts_a_reload_but_not_ctrl_c(site):
    def ask(query):
        return httpx.post(f"{site.dagster}/graphql", json={"query": query}, trust_env=False, timeout=120).text

    def statuses():
        return [run.status.name for run in instance.get_runs() if AUTOMATIC_TAG not in run.tags]

    (site.folder / "defs").mkdir()
    (site.folder / "defs/deaf.py").write_text(DEAF_ASSET)
    with (
        running_up(site, start_new_session=True),
        dg.DagsterInstance.from_config(str(site.folder / "dagster")) as instance,
    ):
        assert "LaunchRunSuccess" in ask(LAUNCH)
        eventually((site.folder / "worker").exists, True)
        (site.folder / "defs/more.py").write_text("import dagster as dg\n@dg.asset\ndef added_later(): ...\n")
        eventually(lambda: "added_later" in ask("{ assetNodes { assetKey { path } } }"), True)
        assert int((site.folder / "worker").read_text()) in processes_of(site)
        assert statuses() == ["STARTED"]

        os.killpg(site.up.pid, signal.SIGINT)
        site.up.wait(60)
        assert processes_of(site) == []
        assert statuses() == ["FAILURE"]
