"""A real Trino reads the Iceberg tables with the lake's totals, and a real S3 server takes them."""

import shutil

import pytest
from pyarrow.fs import FileSelector

from fr_assets.resources import duck
from tests.connectors.iceberg import assert_equals_the_lake, catalog_of, local_catalog, table_of
from tests.events import banner, banner_file
from tests.servers.fixtures import available
from tests.servers.s3 import BUCKET, S3
from tests.servers.trino import Trino
from tests.site import Site


@pytest.fixture
def site(demo, tmp_path):
    shutil.copytree(demo.folder, tmp_path / "home")
    return Site(tmp_path / "home", iceberg={"catalog": local_catalog(tmp_path / "warehouse"), "snapshot_minutes": 0})


def publish_and_change(site):
    site.run()
    site.put(banner_file("20251202-235900"), [banner(), banner("2025-10-01T00:00:00Z")])
    site.run()
    site.run(retract=(min(file.name for file in site.inbox.rglob("landingpage-*")).removesuffix(".gz"),), load=False)


def test_trino_has_the_lakes_totals(site):
    publish_and_change(site)
    names = [name for _, name in catalog_of(site).list_tables("fr_assets")]
    assert {"banner_events", "banner_performance_daily", "edits_per_editor", "requests"} <= set(names)
    with available(Trino()) as trino:
        trino.execute("CREATE SCHEMA iceberg.lake")
        for name in names:
            table = table_of(site, name)
            metadata = table.metadata_location.rpartition("/")[2]
            trino.execute(f"CALL iceberg.system.register_table('lake', '{name}', '{table.location()}', '{metadata}')")
            with site.open() as (home, catalog):
                lake, totals = catalog.tables[name], ["count(*)"]
                for column in table.schema().fields:
                    kind = str(column.field_type).partition("(")[0]
                    functions = ["sum"] if kind in ("int", "long", "double", "decimal") else ["min", "max"]
                    if column.field_type.is_primitive and column.name in lake.column_names:
                        totals += [f'{function}("{column.name}")' for function in ("count", *functions)]
                rows = duck.scan(lake, home.lake.files(lake))
                (expected,) = home.duckdb.execute(f"SELECT {', '.join(totals)} FROM ({rows})").fetchall()
            (found,) = trino.execute(f"SELECT {', '.join(totals)} FROM iceberg.lake.{name}")
            assert list(found) == [pytest.approx(each) if isinstance(each, float) else each for each in expected], name


def test_a_warehouse_on_s3(site):
    with available(S3()) as s3:
        site.settings["iceberg"]["catalog"] |= s3.iceberg_properties
        publish_and_change(site)
        names = assert_equals_the_lake(site)
        site.cli("verify")
        stored = [each.path for each in s3.files.get_file_info(FileSelector(BUCKET, recursive=True))]
        used = [task.file.file_path for name in names for task in table_of(site, name).scan().plan_files()]
        assert sorted(f"s3://{path}" for path in stored if path.endswith(".parquet")) == sorted(used)
