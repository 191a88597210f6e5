"""Running Dagster's web server and daemon until a signal stops them."""

import os
import signal
import socket
import subprocess
import sys
import time

import click
import yaml

from fr_assets.home import Home
from fr_assets.orchestration.launch import open_instance
from resources.errors import FrAssetsError, UsageError

HOST = "127.0.0.1"
LOCATION = {"module_name": "fr_assets.definitions", "attribute": "defs", "location_name": "fr_assets"}
STOP_SECONDS = 30


def run_services(home: Home, port: int) -> None:
    _check_free(port)
    with open_instance(home):
        folder = home.folder / "dagster"
    # Not the project's own workspace.yaml, which an installed package does not have.
    workspace = folder / "workspace.yaml"
    workspace.write_text(yaml.safe_dump({"load_from": [{"python_module": LOCATION}]}), encoding="utf-8")
    environment = {"FR_HOME": str(home.folder), "DAGSTER_HOME": str(folder), "PYTHONWARNINGS": "ignore"}
    command = [sys.executable, "-m", "dagster", "dev", "-w", str(workspace), "--host", HOST, "--port", str(port)]
    command += ["--log-level", "warning", "--code-server-log-level", "warning"]

    # A shell ignores SIGINT in a background job. Dagster would inherit that, and could then not be stopped.
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    dagster = subprocess.Popen(command, env=os.environ | environment, cwd=folder, stdout=sys.stderr)
    try:
        while dagster.poll() is None and not _is_listening(port):
            time.sleep(0.2)
        if dagster.poll() is None:
            click.echo(f"Dagster is at http://{HOST}:{port}/asset-groups\nWatching {home.inbox}\nCtrl-C stops it.")
        raise FrAssetsError(f"Dagster stopped by itself, with status {dagster.wait()}: see its messages above.")
    except KeyboardInterrupt:
        dagster.send_signal(signal.SIGINT)
        try:
            dagster.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            dagster.kill()


def _check_free(port: int) -> None:
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        raise UsageError(f"Cannot listen on port {port} ({os.strerror(error.errno or 0)}): choose another.") from None


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0
