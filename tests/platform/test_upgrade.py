"""A home that a released version wrote opens with equal tables, and no raw file is read again."""

import json
import os
import re
import subprocess
import sys
import tarfile

import pytest

from fr_assets.ingest import copies, parse
from tests.examples import write_examples
from tests.servers import unavailable
from tests.site import ROOT, Site

FIRST_RELEASE = "7955207"
SNAPSHOT = """
import json, pathlib, sys
from tests.platform.snapshot import snapshot
from tests.site import Site
held = snapshot(Site(pathlib.Path(sys.argv[1]), **json.loads(sys.argv[2])))
print(json.dumps({name: sorted(map(repr, rows.items())) for name, rows in held.items()}))
"""


@pytest.fixture
def first_release(tmp_path):
    archive = tmp_path / "release.tar"
    if subprocess.run(["git", "archive", "--output", archive, FIRST_RELEASE], cwd=ROOT).returncode:
        unavailable(f"The commit {FIRST_RELEASE} is not here: use a clone with its whole history.")
    with tarfile.open(archive) as files:
        files.extractall(tmp_path / "release", filter="data")
    return tmp_path / "release"


def python_in(checkout, site, *arguments):
    environment = site.environment | {"PYTHONPATH": os.fspath(checkout)}
    return subprocess.check_output([sys.executable, *arguments], cwd=checkout, env=environment, text=True)


def test_a_home_of_the_first_release(tmp_path, first_release, mariadb_url, cassandra_url, monkeypatch):
    site = Site(tmp_path / "home")
    python_in(first_release, site, "-m", "fr_assets", "demo")
    site.settings |= {"mysql_url": mariadb_url, "cassandra_url": cassandra_url}
    python_in(first_release, site, "-m", "fr_assets", "run")
    site.settings["retention_days"] = 0
    python_in(first_release, site, "-m", "fr_assets", "purge")
    assert not (site.folder / "views.duckdb").exists(), "The code of today has run."
    snapshot = ["-c", SNAPSHOT, site.folder, json.dumps(site.settings)]
    before = json.loads(python_in(first_release, site, *snapshot))
    assert {"banner_events", "requests", "pgehres cells", "served edits_per_editor"} <= before.keys()

    monkeypatch.setattr(parse, "open_raw", pytest.fail)
    monkeypatch.setattr(copies, "content_of", pytest.fail)
    assert site.run().written == []
    assert "Nothing to do" in site.cli("run").stdout
    assert json.loads(python_in(ROOT, site, *snapshot)) == before
    assert site.rows("SELECT count(*) FROM v_event_0") == [(6,)]
    assert (site.folder / "views.duckdb").exists()


def test_a_source_added_to_the_first_release_moves_as_the_manual_says(site, first_release):
    write_examples("adding-a-source.md", first_release, first_release)
    catalog = first_release / "fr_assets/catalog.py"
    listed = catalog.read_text().replace("built_in = [", "built_in = [signups(settings), ")
    catalog.write_text(f"{listed}\nfrom fr_assets.signups.assets import signups\n")
    site.put("signups-20251202.jsonl", [{"id": "a1", "dt": "2025-12-02T10:00:00Z", "plan": "free"}])
    python_in(first_release, site, "-m", "fr_assets", "run")

    (site.folder / "pipelines").mkdir()
    assets = (first_release / "fr_assets/signups").rename(site.folder / "pipelines/signups") / "assets.py"
    renamed = assets.read_text().replace("def signups(", "def pipeline(")
    assets.write_text(re.sub(r"from resources\.\w+", "from fr_assets", renamed))
    assert "Nothing to do" in site.cli("run").stdout
    assert site.rows("SELECT plan, signup_count FROM signups_daily") == [("free", 1)]
