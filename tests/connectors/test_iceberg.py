"""Iceberg tables end with the lake's rows, and without what is personal."""

import shutil
import socket
from datetime import date

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from fr_assets import Column, Derived, Grain, Pipeline, Table
from fr_assets.catalog import catalog
from fr_assets.connectors.iceberg import commits
from fr_assets.connectors.iceberg.publish import ToIceberg
from fr_assets.health.look import look
from fr_assets.health.verify import verify
from fr_assets.resources.sql import Sql
from fr_assets.resources.table import Days
from tests.connectors.iceberg import assert_equals_the_lake, catalog_of, local_catalog, table_of
from tests.editors.files import edit
from tests.events import banner, banner_file, landing, landing_file
from tests.platform.forked import KILLED, command
from tests.servers import free_port
from tests.site import Site


@pytest.fixture
def site(tmp_path):
    return Site(
        tmp_path / "home", iceberg={"catalog": local_catalog(tmp_path / "warehouse"), "tables": ["banner_events"]}
    )


def choose(site, *tables, **settings):
    site.settings["iceberg"] |= {"tables": list(tables), **settings}


def verified(site):
    with site.open() as (home, graph):
        assert verify(home, graph, graph.tables.values(), Days(), lambda _: None) == []
    return site.problems("matches_lake")


def data_files(site):
    return sorted((site.folder.parent / "warehouse").rglob("*.parquet"))


def warehouse_has(site, text):
    """In any data file, whether or not a snapshot lists it."""
    return any(text in str(pq.read_table(file, partitioning=None).to_pylist()) for file in data_files(site))


@pytest.mark.thorough
def test_every_public_table_of_the_demo(demo, site):
    shutil.copytree(demo.folder, site.folder, dirs_exist_ok=True)
    choose(site, "*")
    site.run()
    with site.open() as (home, graph):
        filled = {t.name: t for t in graph.queryable_tables if not t.private and home.lake.files(t)}
    assert assert_equals_the_lake(site) == sorted(filled)
    for name, table in filled.items():
        published = table_of(site, name)
        expected = [] if table.grain is Grain.WHOLE else [table.partition_column]
        assert [field.name for field in published.spec().fields] == expected
        identifying = {"contact_id", "contribution_id", "banner_history_log_id", "log_id", "account_id", "address"}
        assert identifying.isdisjoint(published.schema().column_names)
    assert not site.run().written
    assert verified(site) == {}


def test_a_period_is_replaced_in_one_commit_and_old_snapshots_expire(site, monkeypatch):
    choose(site, "banner_events", "edits_per_editor", "edited_wikis")
    monkeypatch.setattr(commits, "BYTES_PER_FILE", 1)
    site.put(banner_file(), [banner(), banner("2025-12-01T00:00:00Z")])
    site.put("page_change-1.jsonl", [edit("2025-11-30"), edit("2025-12-02")])
    site.run()
    before = table_of(site, "banner_events")
    site.put(banner_file(), [banner(banner="B2"), banner("2025-11-01T00:00:00Z")])
    site.run(retract=("page_change-1.jsonl",), load=False)
    site.run()
    assert len(assert_equals_the_lake(site)) == 3
    after = table_of(site, "banner_events")
    assert [len(after.scan(snapshot_id=each.snapshot_id).to_arrow()) for each in after.snapshots()] == [2, 2]
    assert before.scan().to_arrow()["banner"].to_pylist() == ["B1", "B1"]
    marks = {key: value for key, value in after.properties.items() if key.startswith(commits.PERIOD)}
    assert sorted(marks) == [f"{commits.PERIOD}2025-11-01", f"{commits.PERIOD}2025-12-02"]
    assert marks.items() <= after.current_snapshot().summary.additional_properties.items()
    assert site.problems() == {}

    site.settings["iceberg"]["snapshots"] = 1
    site.put(banner_file(), [banner(banner="B4")])
    site.run()
    assert [each.snapshot_id for each in table_of(site, "banner_events").snapshots()][:-1] == [
        after.current_snapshot().snapshot_id
    ]
    site.settings["iceberg"]["snapshot_minutes"] = 0
    site.put(banner_file(), [banner(banner="B3")])
    site.run()
    assert len(table_of(site, "banner_events").snapshots()) == 1
    assert len([file for file in data_files(site) if "banner_events" in file.parts]) == 1


def test_columns_come_go_and_change_their_type(site, tmp_path, monkeypatch):
    def declare(**columns):
        table = Table(
            "mine", "", [Column("day", "DATE", ""), *(Column(n, kind, "") for n, (kind, _) in columns.items())]
        )
        values = ", ".join(f"{value} AS {name}" for name, (_, value) in columns.items())
        (tmp_path / "mine.sql").write_text(f"SELECT day, {values} FROM banner_events")
        pipeline = Pipeline(
            "mine", date(2025, 1, 1), steps=[Derived(table, Sql(tmp_path / "mine.sql"), ["banner_events"])]
        )
        monkeypatch.setattr(catalog, "load_pipelines", lambda settings, folder, _: usual(settings, folder, [pipeline]))
        site.run()
        return table_of(site, "mine").scan().to_arrow().drop_columns("day").to_pylist()

    usual = catalog.load_pipelines
    choose(site, "mine")
    site.put(banner_file(), [banner(), banner("2025-12-01T00:00:00Z")])
    first = {"a": ("UTINYINT", 1), "b": ("VARCHAR[]", "['x']"), "c": ("BIGINT", 3)}
    assert declare(**first) == [{"a": 1, "b": ["x"], "c": 3}] * 2
    ids = table_of(site, "mine").schema().find_field("b").field_id
    second = {"a": ("VARCHAR", "'one'"), "b": first["b"], "d": ("UBIGINT", 2**63), "e": ("STRUCT(n INT)", "{n: 1}")}
    assert declare(**second) == [{"b": ["x"], "a": "one", "d": 2**63, "e": {"n": 1}}] * 2
    assert table_of(site, "mine").schema().find_field("b").field_id == ids
    assert verified(site) == {}


def test_what_is_personal_must_be_named_and_is_then_purged_from_every_file(site, monkeypatch):
    monkeypatch.setattr(ToIceberg, "periods_at_once", 1)
    clicks = [landing(f"2025-12-0{day}T00:00:00Z", contact_id="donor-7", utm_source="mail") for day in (1, 2)]
    site.put(landing_file(), [*clicks, "a private line"])
    choose(site, "landing_events", "rejected*")
    assert "rejected* is left out" in site.run().load_errors[0]
    assert not warehouse_has(site, "donor-7")
    choose(site, "landing_events", "rejected_lines", personal_columns=["landing_events.contact_id"])
    site.run()
    assert warehouse_has(site, "donor-7")
    assert warehouse_has(site, "a private line")
    assert "donor-7" not in str(table_of(site, "landing_events").inspect.all_files().to_pylist())

    site.settings["retention_days"] = 0
    site.run(purge=True, load=False)
    assert not warehouse_has(site, "a private line")
    choose(site, "landing_events", personal_columns=[])
    site.run()
    assert not warehouse_has(site, "donor-7")
    assert_equals_the_lake(site)
    assert list(site.problems("purging_reaches_copies")) == ["iceberg/rejected_lines"]
    choose(site, "rejected_lines")
    assert site.problems("purging_reaches_copies") == {}
    choose(site, "rejected_lines", namespace="elsewhere")
    assert "fr_assets.rejected_lines" in site.problems("purging_reaches_copies")["iceberg/rejected_lines"]


@pytest.mark.thorough
def test_writes_of_others_lost_files_and_dropped_tables_are_mended(site):
    site.put(banner_file(), [banner(), banner("2025-12-01T00:00:00Z")])
    site.run()
    table = table_of(site, "banner_events")
    row = table.scan(limit=1).to_arrow()
    table.append(row.set_column(0, "day", pa.array([date(2020, 1, 1)])))
    table.delete("day = '2025-12-01'")
    assert "iceberg/banner_events" in site.problems("not_behind")
    site.run()
    assert "2020-01-01" in site.problems("one_home_writes")["iceberg/banner_events"]
    site.run(repair=Days())
    assert_equals_the_lake(site)

    with table_of(site, "banner_events").update_schema() as update:
        update.delete_column("country")
    assert "iceberg/banner_events" in site.problems("not_behind")
    site.run()
    assert table_of(site, "banner_events").scan().to_arrow()["country"].to_pylist() == ["US", "US"]

    for file in data_files(site):
        file.unlink()
    assert len(verified(site)) == 2
    site.run(repair=Days())
    assert_equals_the_lake(site)
    catalog_of(site).drop_table("fr_assets.banner_events")
    site.run()
    assert assert_equals_the_lake(site) == ["banner_events"]
    assert site.problems() == {}


def test_a_table_that_we_did_not_make_is_left_alone(site):
    catalog_of(site).create_namespace("fr_assets")
    catalog_of(site).create_table("fr_assets.banner_events", pa.schema({"theirs": pa.string()}))
    site.put(banner_file(), [banner()])
    site.run(may_fail=True)
    assert "left alone" in site.problems()["Iceberg"]
    assert table_of(site, "banner_events").schema().column_names == ["theirs"]


@pytest.mark.thorough
def test_kills_end_as_one_clean_run(site):
    choose(site, "banner_events", snapshot_minutes=0)
    # Before the table is made, before a commit, and between that and the expiry.
    points = [("INSERT INTO iceberg_tables", 0), (None, 0), ("UPDATE iceberg_tables", 0), ("UPDATE iceberg_tables", 1)]
    for number, (point, skipping) in enumerate(points):
        site.put(banner_file(), [banner(f"2025-12-0{day}T00:00:00Z", banner=f"B{number}") for day in (number + 1, 9)])
        assert command(site, "run", killed_at=point, skipping=skipping)[0] == (KILLED if point else 0)
    assert command(site, "run")[0] == 0
    assert assert_equals_the_lake(site) == ["banner_events"]
    assert len(data_files(site)) == 2
    assert site.problems() == {}


@pytest.mark.parametrize(
    "uri",
    [
        "http://me:s3cret@127.0.0.1:PORT",
        "mysql://me:s3cret/x@127.0.0.1:PORT/db",
        "jdbc:postgresql://127.0.0.1:PORT/db?user=me&password=s3cret",
    ],
)
def test_a_catalog_that_cannot_be_used_is_one_problem_without_its_password(site, uri):
    choose(site, "banner_*", catalog={"uri": uri.replace("PORT", str(free_port())), "token": "s3cret-too"})
    site.put(banner_file(), [banner()])
    site.run(may_fail=True)
    assert list(site.problems("not_behind")) == ["Iceberg"]
    assert "s3cret" not in str(site.status())


def test_a_silent_catalog_is_a_problem_and_is_not_asked_under_the_lakes_lock(site, monkeypatch):
    def problems_under_the_lock():
        with site.open() as (home, graph), home.lake.writing():
            return [each.message for each in look(home, graph).problems]

    site.put(banner_file(), [banner()])
    site.run()
    assert problems_under_the_lock() == []
    monkeypatch.setattr("fr_assets.connectors.iceberg.catalog.ANSWER_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        choose(site, "banner_events", catalog={"uri": f"http://127.0.0.1:{silent.getsockname()[1]}"})
        assert problems_under_the_lock() == ["It is behind until a run writes 2025-12-02."]
        assert "no answer" in site.problems()["Iceberg"]
        assert problems_under_the_lock() == [site.problems()["Iceberg"]]
