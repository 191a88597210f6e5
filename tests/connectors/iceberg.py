"""An Iceberg catalog in a folder, and reading it as another program would."""

from collections import Counter

from pyiceberg.catalog import load_catalog

from fr_assets.resources import duck


def local_catalog(folder):
    folder.mkdir(exist_ok=True)
    return {"type": "sql", "uri": f"sqlite:///{folder}/catalog.db", "warehouse": f"file://{folder}"}


def catalog_of(site):
    return load_catalog("fr_assets", **site.settings["iceberg"]["catalog"])


def table_of(site, name):
    return catalog_of(site).load_table(f"fr_assets.{name}")


def assert_equals_the_lake(site):
    """Returns the names of the tables."""
    names = sorted(name for _, name in catalog_of(site).list_tables("fr_assets"))
    with site.open() as (home, catalog), home.duckdb.cursor() as cursor:
        for name in names:
            found, lake = table_of(site, name).scan().to_arrow(), catalog.tables[name]
            columns = [each for each in lake.column_names if each in found.column_names]
            expected = cursor.sql(duck.scan(lake, home.lake.files(lake))).to_arrow_table()
            rows = [Counter(map(repr, each.select(columns).to_pylist())) for each in (found, expected)]
            assert rows[0] == rows[1], name
    return names
