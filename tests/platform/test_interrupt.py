"""Ctrl-C stops a run, wherever it is."""

import os
import signal
import threading
import time

import pytest

from fr_assets.resources import duck
from tests.events import banner, banner_file, landing, landing_file

MINUTES_LONG = "SELECT sum(hash(range)) FROM range(20000000000)"


@pytest.mark.parametrize(
    ("table", "writer"), [("banner_events", "write_by_piece"), ("banner_activity", "write_partition")]
)
def test_inside_a_query(site, monkeypatch, table, writer):
    write = getattr(duck, writer)

    def write_until_interrupted(connection, written, *arguments, **options):
        if written.name == table:
            # DuckDB heeds signals only in the calling thread, and this query keeps just one busy.
            connection.execute("SET threads = 1")
            threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
            duck.execute(connection, MINUTES_LONG)
        write(connection, written, *arguments, **options)

    site.put(banner_file(), [banner()])
    site.put(landing_file(), [landing()])
    # A shell has its background jobs ignore the signal.
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(duck, writer, write_until_interrupted)
            site.run(may_fail=True)
    finally:
        signal.signal(signal.SIGINT, earlier)
    assert site.rows("SELECT count(*) FROM landing_events") == [(int(table == "banner_activity"),)]
    site.run()
    assert site.rows("SELECT sum(requests) FROM banner_activity") == [(10,)]


def test_the_command_says_so_in_one_line(site):
    site.put(banner_file(), [banner()])
    listen = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    # A reader holds the first commit off, so the run cannot end before the signal.
    with site.open() as (home, _), site.start("run", start_new_session=True, preexec_fn=listen) as run:
        with home.lake.reading():
            while run.poll() is None and not any(site.folder.glob("lake/.staging/*/*/*/*/*.parquet")):
                time.sleep(0.05)
            os.killpg(run.pid, signal.SIGINT)
        _, errors = run.communicate()
    assert (run.returncode, errors) == (1, "Error: The run was interrupted; the next one finishes its work.\n")
