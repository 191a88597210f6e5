"""Running Dagster's web server and daemon, and the report pages, until a signal stops them."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import AbstractContextManager, ExitStack, suppress
from functools import partial
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import click
import yaml

from fr_assets.catalog.catalog import Catalog
from fr_assets.cli.processes import Process, process_tree, until_stop_signal
from fr_assets.discovery import DEFS_FOLDER, PIPELINES_FOLDER
from fr_assets.home import Home
from fr_assets.orchestration.launch import open_instance
from fr_assets.orchestration.partitions import OUTGROWN_FILE
from fr_assets.query.views import update_outside_access
from fr_assets.resources.errors import FrAssetsError, UsageError
from fr_assets.sensors.orphans import end_orphaned_runs
from fr_assets.settings import SETTINGS_FILE

HOST = "127.0.0.1"
LOCATION = {"module_name": "fr_assets.definitions", "attribute": "defs", "location_name": "fr_assets"}
WORKSPACE_HEADER = "# Add your own code locations to this list. `fr-assets up` reads it when it starts.\n"
PAGES_SERVER = "The server of the pages"
RELOAD = 'mutation { reloadRepositoryLocation(repositoryLocationName: "fr_assets") { __typename } }'


def run_services(home: Home, port: int, pages_port: int | None, root_path: str) -> None:
    """Without a port of their own, the pages get the first free one after Dagster's."""
    for flag, wanted in {"--port": port, "--pages-port": pages_port}.items():
        if wanted and not _is_free(wanted):
            raise UsageError(f"Cannot listen on port {wanted}, which is in use or reserved: give another {flag}.")
    if port == pages_port:
        raise UsageError("--port and --pages-port must differ.")
    pages_port = pages_port or next(filter(_is_free, [*range(port + 1, 65536), *range(8000, port)]))
    with open_instance(home) as instance:
        workspaces = _workspace_files(home.folder / "dagster")
        end_orphaned_runs(instance)
    catalog = Catalog(home.settings, home.folder)
    for failure in update_outside_access(home, catalog):
        click.echo(f"Error: {failure}", err=True)
    watched = [SETTINGS_FILE, PIPELINES_FOLDER, DEFS_FOLDER, *(name for each in catalog.hooks for name in each.folders)]
    dagster = ["dagster", "dev", *(f"--workspace={file}" for file in workspaces), "--host", HOST, "--port", str(port)]
    dagster += ["--log-level", "warning", "--code-server-log-level", "warning"]
    # On SIGINT, Dagster's helper processes would each print a traceback.
    start_dagster = partial(_started, home, dagster, sys.stderr.fileno(), signal.SIGTERM)
    pages = ["fr_assets", "serve", "--port", str(pages_port), "--root-path", root_path]
    start_pages = partial(_started, home, pages, subprocess.DEVNULL, signal.SIGINT)
    files = partial(_change_times, home, watched)
    # For new partitions, only Dagster's code location is reloaded.
    location_files = partial(_change_times, home, [*watched, f"dagster/{OUTGROWN_FILE}"])

    with until_stop_signal(), ExitStack() as running:
        running.callback(_end_interrupted_runs, home)
        loaded, served = location_files(), files()
        servers = {"Dagster": running.enter_context(start_dagster())}
        running_pages = running.enter_context(ExitStack())
        servers[PAGES_SERVER] = running_pages.enter_context(start_pages())
        click.echo("Starting...", err=True)
        while not (_is_listening(port) and _is_listening(pages_port)):
            _pause(servers)
        click.echo(f"Reports   http://{HOST}:{pages_port}{root_path}/\nDagster   http://{HOST}:{port}/asset-groups")
        click.echo(f"Watching  {home.inbox}\nCtrl-C stops it.")
        while True:
            _pause(servers)
            if (inputs := location_files()) != loaded and _reload(port):
                loaded = inputs
            if (present := files()) != served:
                served = present
                # The pages' server would not start on wrong settings, so the old one stays until they are mended.
                if _settings_are_valid(home):
                    running_pages.close()
                    servers[PAGES_SERVER] = running_pages.enter_context(start_pages())


def _end_interrupted_runs(home: Home) -> None:
    with open_instance(home) as instance:
        end_orphaned_runs(instance)


def _workspace_files(folder: Path) -> list[Path]:
    """`workspace.yaml` is written once, and is then the user's. Our location is added if they have taken it out."""
    theirs, ours = folder / "workspace.yaml", folder / "fr_assets.workspace.yaml"
    text = yaml.safe_dump({"load_from": [{"python_module": LOCATION}]})
    if not theirs.exists():
        theirs.write_text(WORKSPACE_HEADER + text, encoding="utf-8")
    if re.search(rf"(?m)^[^#\n]*{re.escape(LOCATION['module_name'])}", theirs.read_text(encoding="utf-8")):
        return [theirs]
    ours.write_text(text, encoding="utf-8")
    return [ours, theirs]


def _settings_are_valid(home: Home) -> bool:
    """Asks a new process, since this one has the pipelines' modules as they were when it started."""
    command = [sys.executable, "-P", "-c", "from fr_assets.home import Home; Home()"]
    return subprocess.run(command, env=os.environ | {"FR_HOME": str(home.folder)}, capture_output=True).returncode == 0


def _started(home: Home, module: list[str], stdout: int, stop: signal.Signals) -> AbstractContextManager[Process]:
    folder = home.folder / "dagster"
    variables = {"FR_HOME": str(home.folder), "DAGSTER_HOME": str(folder), "PYTHONWARNINGS": "ignore"}
    return process_tree([sys.executable, "-m", *module], variables, folder, stdout, stop)


def _pause(servers: dict[str, Process]) -> None:
    time.sleep(0.5)
    for name, process in servers.items():
        if process.poll() is not None:
            raise FrAssetsError(f"{name} stopped by itself, with status {process.returncode}: see its messages above.")


def _change_times(home: Home, watched: list[str]) -> dict[Path, int]:
    """The files that decide which assets and pages there are, each with the time of its last change."""
    found = {}
    for file in (each for name in watched for each in (home.folder / name, *(home.folder / name).rglob("[!.]*"))):
        with suppress(OSError):
            if file.is_file() and "__pycache__" not in file.parts:
                found[file] = file.stat().st_ctime_ns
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
