"""A home to test in."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from fr_assets.catalog.catalog import Catalog
from fr_assets.graph.built_in_checks import FAILED_STEP, FROZEN, ONE_HOME_WRITES
from fr_assets.graph.refresh import refresh
from fr_assets.graph.slow_steps import run_slow_steps
from fr_assets.graph.step import Request, Run
from fr_assets.health.status import status_of
from fr_assets.home import Home
from fr_assets.ingest.samples import write_lines
from fr_assets.query.statements import query_frames
from fr_assets.settings import settings_model

ROOT = Path(__file__).parent.parent
NOT_WRONG = {FAILED_STEP, FROZEN, ONE_HOME_WRITES}


class Site:
    """`run` takes the steps that the assets take, without the seconds that Dagster needs to start. `cli` has those."""

    def __init__(self, folder, **settings):
        self.folder, self.inbox = folder, folder / "inbox"
        # As in fr-assets.toml: `site.settings["editors"] = {"top_k": 2}`.
        self.settings = settings
        self.python_path = [ROOT]
        self.inbox.mkdir(parents=True, exist_ok=True)

    def put(self, name, lines):
        """Writes a file into the inbox, compressed as its name says. A dict becomes a line of JSON."""
        path = self.inbox / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(lines, bytes):
            path.write_bytes(lines)
        else:
            write_lines(path, (json.dumps(line) if isinstance(line, dict) else line for line in lines))
        return path

    @contextmanager
    def open(self):
        with Home(self.folder, settings_model(self.folder)(**self.settings)) as home:
            yield home, Catalog(home.settings, self.folder)

    def run(self, may_fail=False, **request):
        """Returns the report. A failure, or a failed check that is no mere warning, fails the test."""
        with self.open() as (home, catalog):
            run, on_bug = Run(home, Request(**request)), (lambda _: None) if may_fail else _raise
            with home.lake.writing():
                refresh(catalog, run, on_bug)
            with home.lake.publishing():
                run_slow_steps(catalog, run, on_bug)
            warnings = {check.name for check in catalog.checks if check.warning} | NOT_WRONG
            wrong = [each for each in home.health.findings() if each.check_name not in warnings]
            wrong += home.ledger.damaged_pieces(*catalog.lake_tables)
        run.report.site = self
        if not may_fail:
            assert not run.report.failures
            assert not wrong
            assert all(
                f.lines == f.consumed + sum([*f.ignored.values(), *f.invalid.values()]) for f in run.report.loaded
            )
        return run.report

    def rows(self, query, database="lake"):
        with self.open() as (home, catalog):
            frames = query_frames(home, catalog, query, database)
            return [tuple(row) for frame in frames for row in frame.itertuples(index=False)]

    def status(self):
        with self.open() as (home, catalog):
            return status_of(home, catalog)

    def problems(self, check=None):
        """The messages by subject, as `status` gives them."""
        return {
            each["subject"]: each["message"] for each in self.status()["problems"] if check in (None, each["check"])
        }

    @property
    def environment(self):
        given = {name: value for name, value in self.settings.items() if value is not None}
        variables = {
            f"FR_{k.upper()}": json.dumps(v) if isinstance(v, dict | list) else str(v) for k, v in given.items()
        }
        return (
            os.environ
            | variables
            | {"FR_HOME": str(self.folder), "PYTHONPATH": os.pathsep.join(map(str, self.python_path))}
        )

    def start(self, *arguments, **options):
        command = [sys.executable, "-m", "fr_assets", *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, env=self.environment, text=True, **(pipes | options))

    def cli(self, *arguments, status=0):
        """Runs the real command, and checks its exit status and that it shows no traceback."""
        with self.start(*arguments) as process:
            result = subprocess.CompletedProcess(arguments, None, *process.communicate())
        assert "Traceback" not in result.stderr
        assert process.returncode == status, result.stdout + result.stderr
        return result


def _raise(error):
    raise error


def problems(report):
    """What stands in the home of a run, by the check's name."""
    found = {}
    for each in report.site.status()["problems"]:
        found[each["check"]] = f"{found.get(each['check'], '')} {each['subject']}: {each['message']}".lstrip()
    return found


# Read at import, since each test starts without FR_ variables.
_REAL_LOGS = os.environ.get("FR_TEST_REAL_LOGS")


def real_logs(name):
    """A folder of Wikimedia's own sample logs, which are not ours to ship."""
    if not _REAL_LOGS:
        pytest.skip("Set FR_TEST_REAL_LOGS to a folder of real sample logs: docs/development.md says which.")
    return Path(_REAL_LOGS, name)
