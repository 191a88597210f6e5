import gc
import os

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("tests.site")

from tests.servers import free_port  # noqa: E402
from tests.site import Site  # noqa: E402

pytest_plugins = ["tests.servers.fixtures"]

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# As in the commands: the libraries hold millions of objects, which every full collection walks.
gc.set_threshold(100_000)


@pytest.fixture(autouse=True)
def no_settings_of_the_developer(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("FR_", "DAGSTER_"))]:
        monkeypatch.delenv(name)


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path / "home")


@pytest.fixture(scope="session")
def demo(tmp_path_factory, worker_id):
    """The home that `fr-assets demo` filled, and what it printed. All workers share it, so leave it as it is."""
    own = tmp_path_factory.getbasetemp()
    shared = own if worker_id == "master" else own.parent
    printed = shared / "demo.txt"
    with FileLock(shared / "demo.lock"):
        if not printed.exists():
            # Nothing listens there, so the demo fails if it turns to the server.
            result = Site(shared / "demo", mysql_url=f"mysql://nobody:x@127.0.0.1:{free_port()}/none").cli("demo")
            printed.write_text(result.stdout + result.stderr)
    site = Site(shared / "demo")
    site.printed = printed.read_text()
    return site
