"""From the wheel, in a folder with a `resources.py` of its own, a user adds what the manual shows."""

import shutil
import subprocess
import sys
import zipfile

import dagster as dg
import httpx
import pytest
import yaml

from tests.events import banner, banner_file
from tests.examples import write_examples
from tests.platform.services import eventually, running_up
from tests.site import ROOT, Site

pytestmark = pytest.mark.xdist_group("wheel")

GRAPH = "{ assetNodes { assetKey { path } dependencyKeys { path } } }"
ELSEWHERE = """
import dagster as dg, fr_assets, resources

@dg.asset(automation_condition=fr_assets.after_update())
def elsewhere(pledges):
    return dg.MaterializeResult(metadata={"pledges": len(pledges), "code": fr_assets.__file__, "own": resources.OWN})

sensor = dg.AutomationConditionSensorDefinition(
    "mine", target=[elsewhere], default_status=dg.DefaultSensorStatus.RUNNING, minimum_interval_seconds=5
)
defs = dg.Definitions.merge(fr_assets.external_defs(), dg.Definitions([elsewhere], sensors=[sensor]))
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The wheel, unpacked."""
    folder = tmp_path_factory.mktemp("wheel")
    left_out = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "fr-home")
    shutil.copytree(ROOT, folder / "source", symlinks=True, ignore=left_out)
    build = "from setuptools.build_meta import build_wheel; build_wheel('..')"
    subprocess.run([sys.executable, "-c", build], cwd=folder / "source", check=True, capture_output=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "installed")
    return folder / "installed"


def test_it_has_one_top_level_name_and_every_file(installed):
    assert [each.name for each in installed.iterdir() if each.suffix != ".dist-info"] == ["fr_assets"]
    sources = {"fr_assets": "fr_assets", "resources": "fr_assets/resources", "sensors": "fr_assets/sensors"}
    wanted = [
        installed / place / file.relative_to(ROOT / folder)
        for folder, place in sources.items()
        for file in (ROOT / folder).rglob("*.*")
        if "__pycache__" not in file.parts
    ]
    assert [file for file in wanted if not file.is_file()] == []


def test_a_pipeline_its_page_and_downstream_assets_run_when_a_file_arrives(installed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "resources.py").write_text("OWN = 'mine'\n")
    (tmp_path / "elsewhere.py").write_text(ELSEWHERE)
    site = Site(tmp_path / "home", settle_seconds=0.5, sensor_seconds=2)
    site.python_path = [installed]
    write_examples("own-pipeline.md", site.folder)
    (workspace := site.folder / "dagster/workspace.yaml").parent.mkdir()
    location = {"python_file": {"relative_path": str(tmp_path / "elsewhere.py"), "working_directory": str(tmp_path)}}
    workspace.write_text(mine := yaml.safe_dump({"load_from": [location]}))

    with running_up(site), dg.DagsterInstance.from_config(str(site.folder / "dagster")) as instance:

        def parents(name):
            nodes = httpx.post(f"{site.dagster}/graphql", json={"query": GRAPH}, timeout=60).json()["data"][
                "assetNodes"
            ]
            return {key["path"][-1] for n in nodes if n["assetKey"]["path"] == [name] for key in n["dependencyKeys"]}

        def facts(name):
            event = instance.get_latest_materialization_event(dg.AssetKey(name))
            return event and {name: each.value for name, each in event.asset_materialization.metadata.items()}

        # Added while it runs.
        write_examples("dagster.md", site.folder)
        eventually(lambda: parents("top_banner"), {"banner_activity"})
        assert parents("pledges_daily") == {"pledges", "banner_performance_daily"}
        assert parents("elsewhere") == {"pledges"}

        site.put("pledges-20251202.csv", ["id,dt,banner,amount", "a,2025-12-02T10:00:00Z,B1,20"])
        site.put(banner_file(), [banner(), banner()])
        eventually(lambda: facts("top_banner"), {"banner": "B1", "requests": 20})
        eventually(lambda: facts("events_of_the_day"), {"events": 2})
        code = str(installed / "fr_assets/__init__.py")
        eventually(lambda: facts("elsewhere"), {"pledges": 1, "code": code, "own": "mine"})
        eventually(
            lambda: httpx.get(f"{site.pages}/pledges/banners.csv", timeout=60).text.splitlines()[1:], ["B1,20,20"]
        )
    assert workspace.read_text() == mine
