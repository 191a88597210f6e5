"""The real command, forked from a process that has done its imports, which saves seconds each time."""

import multiprocessing
import os
import signal
import sys
from itertools import count
from pathlib import Path

import sqlalchemy as sa

from fr_assets.cli import main
from tests.platform.busy import follow_the_test

PRELOADED = [
    __name__,
    *(f"fr_assets.{name}" for name in ("cli.session", "orchestration.launch", "resources.serving.cassandra_store")),
    *(f"fr_assets.pipelines.{name}.assets" for name in ("fundraising", "editors", "traffic", "backtrack")),
    "fr_assets.resources.mysql_driver",
    "pandas",
]
KILLED = -signal.SIGKILL


def command(site, *arguments, killed_at=None, skipping=0):
    """Returns the exit status and the output.

    `killed_at` is the number of a write: a statement to the ledger, MySQL or Dagster, or a rename or deletion. It may
    also be a text, for the first write that has it, such as `os.rename .parquet`, after `skipping` so many.
    """
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(PRELOADED)
    log = site.folder.with_name(f"{site.folder.name}.log")
    given = (site.environment, log, list(map(str, arguments)), killed_at, skipping)
    process = context.Process(target=_run, args=given)
    process.start()
    process.join()
    output = log.read_text()
    assert "Traceback" not in output, output
    return process.exitcode, output


def _run(environment, log, arguments, killed_at, skipping):
    os.environ.clear()
    os.environ.update(environment)
    follow_the_test()
    with log.open("w") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    writes, matches = count(1), count()

    def before_write(text):
        if next(writes) == killed_at or (
            isinstance(killed_at, str) and killed_at in text and next(matches) == skipping
        ):
            os.kill(os.getpid(), signal.SIGKILL)

    def before_statement(_connection, _cursor, statement, *_):
        if not statement.lstrip().upper().startswith(("SELECT", "PRAGMA", "SHOW", "DESCRIBE")):
            before_write(statement)

    def before_file_change(event, arguments):
        if event in ("os.rename", "os.remove"):
            before_write(f"{event} {Path(arguments[0]).suffix}")

    if killed_at:
        sa.event.listen(sa.Engine, "before_cursor_execute", before_statement)
        sys.addaudithook(before_file_change)
    sys.argv = ["fr-assets", *arguments]
    main()
