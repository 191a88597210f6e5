"""Whatever goes wrong, each table equals a clean run or has a problem on show; once all is mended, none is left."""

import math
import os
import random
import shutil
from datetime import date
from itertools import accumulate

import pyarrow as pa
import pyarrow.parquet
import pytest

from fr_assets.connectors.cassandra import ToCassandra
from fr_assets.health.look import look
from fr_assets.pipelines.editors.serving import EDITS_PER_EDITOR, SERVED
from fr_assets.resources.table import Grain
from tests.editors.files import edit
from tests.events import banner, banner_file
from tests.platform.busy import as_if_busy
from tests.platform.dagster_view import failed_checks, failed_partitions, open_instance, rows_shown
from tests.platform.forked import KILLED, command
from tests.platform.logs import MAKERS, put_all
from tests.platform.snapshot import snapshot
from tests.site import Site

# `make faults` asks for 1,000.
FAULTS = int(os.environ.get("FR_TEST_FAULTS", 12))
# A fault can hide among many, and a few never meet: so rounds differ in length.
ROUNDS = (2, 10, 18, 20)
SEEDS = range(math.ceil(FAULTS / sum(ROUNDS)))
# About as many as a run makes when every file has changed.
WRITES_IN_A_RUN = 1200
STATE = ("ledger.sqlite", "lake", "published", "dagster")
LATER_FILES = {
    banner_file("20251202-004500"): [banner("2025-12-03T00:00:00Z"), banner("2025-12-02T23:59:00Z")],
    "page_change-3.jsonl": [edit("2025-12-05", revision=900)],
}
IN_MYSQL = {
    "files": "files",
    "cells": "bannerimpressions",
    "shares": "files_and_bannerimpressions",
    "views": "landingpageimpression_raw",
    "clicks": "donatewiki_unique",
    "look-ups": "project",
}
# Statements that only `verify` is sure to notice.
EDITS = [
    "UPDATE bannerimpressions SET count = count + 7 ORDER BY id LIMIT 1",
    "UPDATE bannerimpressions SET count = 1 ORDER BY id DESC LIMIT 1",
    "DELETE FROM bannerimpressions ORDER BY id LIMIT 1",
    "DELETE FROM files_and_bannerimpressions ORDER BY id LIMIT 1",
    "UPDATE landingpageimpression_raw SET utm_source = 'edited' ORDER BY id LIMIT 1",
    "DELETE FROM donatewiki_unique ORDER BY id LIMIT 1",
    "UPDATE files SET consumed_events = 99 ORDER BY id LIMIT 1",
]


@pytest.fixture(scope="module")
def clean(tmp_path_factory, mariadb, cassandra):
    """The tables and the problems of a clean run, by the files' version and whether the later ones have come."""
    known = {}

    def run(version, has_later_files):
        if (version, has_later_files) not in known:
            urls = {"mysql_url": mariadb.new_database(), "cassandra_url": cassandra.new_keyspace()}
            site = Site(tmp_path_factory.mktemp("clean"), **urls)
            put_all(site, version)
            for name, lines in LATER_FILES.items() if has_later_files else ():
                site.put(name, lines)
            site.run()
            with site.open() as (home, catalog):
                problems = set(look(home, catalog).problems)
            known[version, has_later_files] = snapshot(site), problems
        return known[version, has_later_files]

    return run


class Mishaps:
    """Each method whose name is in `WEIGHTS` is one fault."""

    WEIGHTS = {  # noqa: RUF012
        "killed_run": 24,
        "deleted_piece": 10,
        "cut_piece": 8,
        "altered_piece": 6,
        "older_lake": 4,
        "older_home": 4,
        "lost_staging": 3,
        "bad_version": 8,
        "truncated_table": 8,
        "edited_rows": 10,
        "truncated_cassandra": 2,
        "revived_row": 6,
        "mysql_down": 6,
        "cassandra_down": 1,
    }

    def __init__(self, site, rng, mariadb, cassandra):
        self.site, self.rng, self.mariadb, self.cassandra = site, rng, mariadb, cassandra
        self.version, self.has_later_files, self.needs_verify, self.spoiled = 0, False, False, False
        put_all(site, 0)
        assert command(site, "run")[0] == 0
        self.backup = shutil.copytree(site.folder, site.folder.with_name("backup"))

    def new_files(self):
        self.version = 1 - self.version
        put_all(self.site, self.version)
        self.spoiled = False
        if self.rng.random() < 0.3:
            self.has_later_files = True
            for name, lines in LATER_FILES.items():
                self.site.put(name, lines)

    def killed_run(self):
        for most in (WRITES_IN_A_RUN, 300, 30):
            self.new_files()
            status, output = command(self.site, "run", killed_at=self.rng.randint(1, most))
            assert status in (0, 1, KILLED), output
            if status == KILLED:
                return

    def lost_staging(self):
        self.new_files()
        command(self.site, "run", killed_at="os.rename .parquet")
        shutil.rmtree(self.site.folder / "lake/.staging", ignore_errors=True)

    def _piece(self):
        return self.rng.choice(sorted(self.site.folder.glob("lake/[!.]*/**/*.parquet")))

    def deleted_piece(self):
        self._piece().unlink()

    def cut_piece(self):
        os.truncate(piece := self._piece(), piece.stat().st_size // 2)

    def altered_piece(self):
        try:
            rows = pyarrow.parquet.ParquetFile(piece := self._piece()).read()
        except pa.ArrowInvalid:
            return
        pyarrow.parquet.write_table(pa.concat_tables([rows.slice(1), rows.slice(rows.num_rows - 1)]), piece)

    def _restore(self, names):
        for name in names:
            if (self.backup / name).is_dir():
                shutil.rmtree(self.site.folder / name)
                shutil.copytree(self.backup / name, self.site.folder / name)
            else:
                shutil.copy(self.backup / name, self.site.folder / name)

    def older_lake(self):
        self._restore(["lake"])

    def older_home(self):
        # What a killed run left beside a database must not be applied to the restored one.
        (self.site.folder / "ledger.sqlite-journal").unlink(missing_ok=True)
        self._restore(STATE)
        self.has_later_files = False
        for name in LATER_FILES:
            (self.site.inbox / name).unlink(missing_ok=True)

    def bad_version(self):
        junk = self.rng.choice([b"", b"<html><body>502 Bad Gateway</body></html>\n", b"\0" * 500])
        self.site.put(self.rng.choice(sorted(MAKERS)), junk)
        self.spoiled = True

    def _in_mysql(self, statement):
        with self.site.open() as (home, _), home.pgehres.connect() as connection:
            connection.exec_driver_sql(statement)
            connection.commit()

    def truncated_table(self):
        self._in_mysql(f"TRUNCATE {self.rng.choice([*IN_MYSQL.values(), 'country', 'fr_assets_files'])}")
        # With a second fault, as after a restore, the ledger may not know what the table held.
        self.needs_verify = True

    def edited_rows(self):
        self._in_mysql(self.rng.choice(EDITS))
        self.needs_verify = True

    def truncated_cassandra(self):
        with self.site.open() as (home, _):
            home.serving.query(f"TRUNCATE {self.rng.choice(SERVED).name}", [])

    def revived_row(self):
        day = date(2025, 12, self.rng.choice([1, 2, 20]))
        row = {"user_central_id": [77], "day": [day], "page_type": ["content"], "edit_count": [5]}
        with self.site.open() as (home, _):
            home.serving.upsert(EDITS_PER_EDITOR, [pa.record_batch(row)])
        self.needs_verify = True

    def _down(self, server, name):
        self.new_files()
        with server.outage():
            assert command(self.site, "run")[0] == 1
            assert name in self.site.problems()

    def mysql_down(self):
        self._down(self.mariadb, "MySQL")

    def cassandra_down(self):
        self._down(self.cassandra, "Cassandra")

    def mend(self):
        if self.spoiled:
            put_all(self.site, self.version)
            self.spoiled = False
        command(self.site, "run")
        if self.needs_verify or any("verify --repair" in message for message in self.site.problems().values()):
            status, output = command(self.site, "verify", "--repair")
            assert status == 0, output
        self.needs_verify = False


def assets_of(name, catalog):
    """The tables behind a name in a snapshot."""
    store, _, table = name.partition(" ")
    if store == "served":
        return {
            key for key, step in catalog.writers.items() if isinstance(step, ToCassandra) and step.served.name == table
        }
    if store == "pgehres":
        # One step writes them all, and a row of one is shown by way of the others.
        return {key for key in catalog.tables if key.startswith("pgehres/")}
    return {name}


def assert_what_differs_is_on_show(site, tables, usual_problems):
    with site.open() as (home, catalog):
        problems = set(look(home, catalog).problems) - usual_problems
    held = snapshot(site)
    # A refused file holds back all that would be made from it.
    shown = catalog.with_descendants(key.asset for each in problems for key in each.shown_on)
    differing = [name for name in {*held, *tables} if held.get(name) != tables.get(name)]
    assert [name for name in differing if shown.isdisjoint(assets_of(name, catalog))] == [], list(map(str, problems))


def assert_dagster_agrees(site, problems):
    with site.open() as (home, catalog), open_instance(site) as instance:
        for key, table in catalog.tables.items():
            if table.store == "lake":
                held = {day: each.rows for day, each in home.ledger.partitions(table).items()}
            else:
                held = catalog.writers[key].count_rows(
                    home, table, [each.partition for each in home.health.states(table)]
                )
            whole = table.grain is Grain.WHOLE
            expected = {None if whole else str(day): rows for day, rows in held.items() if rows}
            assert {day: rows for day, rows in rows_shown(instance, key).items() if rows} == expected, key
            assert failed_partitions(instance, key) == set(), key
        assert set(failed_checks(instance, catalog)) == {(k.asset, k.name) for each in problems for k in each.shown_on}


@pytest.mark.parametrize("seed", SEEDS)
def test_seeded_faults(tmp_path, mariadb, cassandra, clean, monkeypatch, seed):
    if seed % 2 == 0:
        as_if_busy(monkeypatch)
    site = Site(tmp_path / "home", mysql_url=mariadb.new_database(), cassandra_url=cassandra.new_keyspace())
    site.settings["cassandra"] = {"retries": 1}
    rng = random.Random(seed)
    mishaps = Mishaps(site, rng, mariadb, cassandra)
    for length in (length for length, so_far in zip(ROUNDS, accumulate(ROUNDS), strict=True) if so_far <= FAULTS):
        faults = rng.choices(list(Mishaps.WEIGHTS), list(Mishaps.WEIGHTS.values()), k=length)
        print(faults)
        for fault in faults:
            getattr(mishaps, fault)()
        tables, problems = clean(mishaps.version, mishaps.has_later_files)
        if rng.random() < 0.5:
            command(site, "run")
        if mishaps.needs_verify:
            command(site, "verify")
        assert_what_differs_is_on_show(site, tables, problems)

        mishaps.mend()
        assert snapshot(site) == tables
        with site.open() as (home, catalog):
            assert set(look(home, catalog).problems) == problems
        assert_dagster_agrees(site, problems)
