"""A stranger's pipeline publishes by the same means as ours; and without the settings, no client is imported."""

import subprocess
import sys

import pyarrow as pa
import pytest

from fr_assets import Column, FrAssetsError, Grain, Table, ToDruid
from fr_assets.graph.slow_steps import rested_slow_steps
from fr_assets.settings import properties, settings_model
from tests.events import banner, banner_file
from tests.examples import write_examples
from tests.platform.forked import command

STEP = """
from dataclasses import replace
from .to_folder import ToFolder

without_store = pipeline
def pipeline(settings):
    own = without_store(settings) if callable(without_store) else without_store
    return replace(own, steps=[*own.steps, ToFolder(DAILY, store="folder")])
"""


def test_the_publisher_of_the_manual(site):
    def held():
        return {file.stem: pa.ipc.open_file(file).read_all()["amount"].to_pylist() for file in exports.glob("*")}

    write_examples("own-pipeline.md", site.folder)
    with (site.folder / "pipelines/pledges/assets.py").open("a") as file:
        file.write(STEP)
    exports = site.folder / "exports/pledges_daily"
    site.put(
        "pledges-20251202.csv", ["id,dt,banner,amount", "1,2025-12-02T10:00:00Z,B1,20", "2,2025-12-01T10:00:00Z,B1,5"]
    )
    assert command(site, "run")[0] == 0
    assert held() == {"2025-12-02": [20], "2025-12-01": [5]}
    with site.open() as (home, catalog):
        assert rested_slow_steps(catalog, home) == []

    rows = pa.ipc.open_file(exports / "2025-12-01.arrow").read_all()
    with pa.ipc.new_file(exports / "edited", rows.schema) as writer:
        writer.write_table(pa.concat_tables([rows, rows]))
    (exports / "edited").replace(exports / "2025-12-01.arrow")
    assert command(site, "verify")[0] == 1
    assert "has 1 that the lake has not" in site.problems()["folder/pledges_daily 2025-12-01"]
    assert command(site, "verify", "--repair")[0] == 0
    site.put("pledges-20251202.csv", ["id,dt,banner,amount", "1,2025-12-02T10:00:00Z,B1,30"])
    site.run()
    assert held() == {"2025-12-02": [30]}
    assert site.problems() == {}

    (exports / "2025-12-02.arrow").write_text("junk")
    site.put(banner_file(), [banner()])
    site.run(may_fail=True)
    assert site.rows("SELECT count(*) FROM banner_events") == [(1,)]
    assert "ArrowInvalid" in site.problems()["folder/pledges_daily"]
    assert command(site, "verify")[0] == 1


@pytest.mark.parametrize(("changes", "sums"), [({"grain": Grain.WHOLE}, []), ({"private": True}, []), ({}, ["none"])])
def test_what_druid_cannot_take_is_refused(changes, sums):
    with pytest.raises(FrAssetsError, match=r"mine (cannot go to Druid|has no column none)"):
        ToDruid(Table("mine", "", [Column("day", "DATE", "")], **changes), "day", sums)


def test_a_personal_column_does_not_go_to_druid():
    with pytest.raises(FrAssetsError, match="personal column donor"):
        ToDruid(Table("mine", "", [Column("day", "DATE", ""), Column("donor", "TEXT", "", personal=True)]), "day", [])


def test_without_their_settings_no_client_is_imported(site):
    site.put(banner_file(), [banner()])
    ran = subprocess.run(
        [sys.executable, "-Ximporttime", "-m", "fr_assets", "run"], env=site.environment, capture_output=True, text=True
    )
    assert (ran.returncode, "duckdb" in ran.stderr) == (0, True)
    assert [
        name
        for name in ("confluent_kafka", "pyiceberg", "connectors.kafka", "connectors.iceberg")
        if name in ran.stderr
    ] == []


@pytest.mark.parametrize(
    ("extra", "setting"),
    [("kafka", {"kafka_url": "kafka://h"}), ("iceberg", {"iceberg": {"catalog": {"type": "sql"}}})],
)
def test_a_setting_without_its_extra_says_what_to_install(monkeypatch, extra, setting):
    monkeypatch.setattr(properties, "find_spec", lambda _: None)
    with pytest.raises(ValueError, match=rf"pip install .*\[{extra}\]"):
        settings_model(None)(**setting)
