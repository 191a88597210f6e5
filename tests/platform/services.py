"""Running `fr-assets up`, and waiting for what it does."""

import re
import time
from contextlib import contextmanager

from tests.servers import free_port

PATIENCE_SECONDS = 180


@contextmanager
def running_up(site, **options):
    """Gives the site the addresses `pages` and `dagster`, and the process `up`."""
    with (
        (site.folder / "up.log").open("w") as log,
        site.start("up", "--port", free_port(), stderr=log, **options) as process,
    ):
        try:
            site.up = process
            site.pages, site.dagster = (re.search(r"http://[^/]+", process.stdout.readline())[0] for _ in range(2))
            yield site
        finally:
            process.terminate()
    assert process.returncode == 0


def eventually(find, expected):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while (found := find()) != expected and time.monotonic() < deadline:
        time.sleep(0.5)
    assert found == expected
