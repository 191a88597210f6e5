"""Running Dagster's web server and daemon, and the report pages, until a signal stops them."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from urllib.request import ProxyHandler, Request, build_opener

import click
import yaml

from fr_assets.home import Home
from fr_assets.orchestration.launch import open_instance
from fr_assets.settings import SETTINGS_FILE, TASKS_FOLDER
from resources.errors import FrAssetsError, UsageError

HOST = "127.0.0.1"
LOCATION = {"module_name": "fr_assets.definitions", "attribute": "defs", "location_name": "fr_assets"}
STOP_SECONDS = 30
RELOAD = 'mutation { reloadRepositoryLocation(repositoryLocationName: "fr_assets") { __typename } }'


def run_services(home: Home, port: int, pages_port: int | None) -> None:
    """Without a port of their own, the pages get the first free one after Dagster's."""
    for flag, wanted in {"--port": port, "--pages-port": pages_port}.items():
        if wanted and not _is_free(wanted):
            raise UsageError(f"Cannot listen on port {wanted}, which is in use or reserved: give another {flag}.")
    if port == pages_port:
        raise UsageError("--port and --pages-port must differ.")
    pages_port = pages_port or next(filter(_is_free, [*range(port + 1, 65536), *range(8000, port)]))
    with open_instance(home):
        folder = home.folder / "dagster"
    # Not the project's own workspace.yaml, which an installed package does not have.
    workspace = folder / "workspace.yaml"
    workspace.write_text(yaml.safe_dump({"load_from": [{"python_module": LOCATION}]}), encoding="utf-8")
    dagster = ["dagster", "dev", "-w", str(workspace), "--host", HOST, "--port", str(port)]
    dagster += ["--log-level", "warning", "--code-server-log-level", "warning"]

    # A shell ignores SIGINT in a background job. The servers would inherit that, and could then not be stopped.
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as running:
        servers = {
            "Dagster": running.enter_context(_started(home, dagster, sys.stderr.fileno())),
            "The server of the pages": running.enter_context(
                _started(home, ["fr_assets", "serve", "--port", str(pages_port)], subprocess.DEVNULL)
            ),
        }
        loaded = _definition_files(home)
        click.echo("Starting...", err=True)
        while not (_is_listening(port) and _is_listening(pages_port)):
            _pause(servers)
        click.echo(f"Reports   http://{HOST}:{pages_port}/\nDagster   http://{HOST}:{port}/asset-groups")
        click.echo(f"Watching  {home.inbox}\nCtrl-C stops it.")
        while True:
            _pause(servers)
            if (present := _definition_files(home)) != loaded and _reload(port):
                loaded = present


@contextmanager
def _started(home: Home, module_and_arguments: list[str], stdout: int) -> Iterator["subprocess.Popen[bytes]"]:
    folder = home.folder / "dagster"
    environment = {"FR_HOME": str(home.folder), "DAGSTER_HOME": str(folder), "PYTHONWARNINGS": "ignore"}
    command = [sys.executable, "-m", *module_and_arguments]
    process = subprocess.Popen(command, env=os.environ | environment, cwd=folder, stdout=stdout)
    try:
        yield process
    finally:
        process.send_signal(signal.SIGINT)
        try:
            process.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()


def _pause(servers: "dict[str, subprocess.Popen[bytes]]") -> None:
    time.sleep(0.5)
    for name, process in servers.items():
        if process.poll() is not None:
            raise FrAssetsError(f"{name} stopped by itself, with status {process.returncode}: see its messages above.")


def _definition_files(home: Home) -> dict[str, int]:
    """The files that decide which assets there are, each with the time of its last change."""
    found = {}
    for file in (home.folder / SETTINGS_FILE, *(home.folder / TASKS_FOLDER).rglob("*")):
        with suppress(OSError):
            found[str(file)] = file.stat().st_ctime_ns
    return found


def _reload(port: int) -> bool:
    body = json.dumps({"query": RELOAD}).encode()
    request = Request(f"http://{HOST}:{port}/graphql", body, {"Content-Type": "application/json"})
    with suppress(OSError), build_opener(ProxyHandler({})).open(request, timeout=120):
        return True
    return False


def _is_free(port: int) -> bool:
    with suppress(OSError), socket.create_server((HOST, port)):
        return True
    return False


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0
