import os

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("tests.site")

from tests.site import Site  # noqa: E402

pytest_plugins = ["tests.servers.fixtures"]

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_settings_of_the_developer(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("FR_", "DAGSTER_"))]:
        monkeypatch.delenv(name)


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path / "home")
