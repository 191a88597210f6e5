"""Adopting a predecessor's database, on real servers."""

import re
from dataclasses import replace
from datetime import date

import pytest

from fr_assets.graph.checking import compare_store
from fr_assets.ingest.step import check_retractable
from fr_assets.pipelines.fundraising.pgehres.migration import plan_migration
from fr_assets.resources.errors import FrAssetsError, StoreError
from fr_assets.resources.table import Days
from tests.events import banner, banner_file, landing, landing_file
from tests.fundraising.helpers import Loader, beacon, beacon_file, landing_request_file, visit
from tests.fundraising.predecessors import DJANGO_BANNER_STATS, FRUEC, FULL, HALF_BANNERS, HALF_LANDINGS, fill

LATE = "20251202-003000"
both_predecessors = pytest.mark.parametrize("old", [DJANGO_BANNER_STATS, FRUEC], ids=["dbs", "fruec"])

on_both_servers = pytest.mark.parametrize(
    ("server", "old"),
    [
        pytest.param("mariadb", DJANGO_BANNER_STATS, id="mariadb-dbs"),
        pytest.param("mysql", FRUEC, id="mysql-fruec"),
        pytest.param("mariadb", FRUEC, id="mariadb-fruec", marks=pytest.mark.thorough),
        pytest.param("mysql", DJANGO_BANNER_STATS, id="mysql-dbs", marks=pytest.mark.thorough),
    ],
    indirect=["server"],
)


@pytest.fixture
def server(request):
    return request.getfixturevalue(request.param)


def site_on(server, folder, statements):
    site = Loader(folder, mysql_url=server.new_database())
    fill(site, statements)
    return site


def migrate(site, first=None, **options):
    """Carries out the plan, or only so many of its first statements, and returns it."""
    with site.open() as (home, _), home.pgehres.writing() as connection:
        migration = plan_migration(home.pgehres, connection, **options)
        replace(migration, statements=migration.statements[:first]).apply(connection)
    return migration


def dump(site):
    """Every table's definition and rows, but for the time of the adoption."""
    with site.open() as (home, _), home.pgehres.connect() as connection:
        run = connection.exec_driver_sql
        return {
            name: (
                re.sub(r" AUTO_INCREMENT=\d+", "", run(f"SHOW CREATE TABLE {name}").one()[1]),
                [] if name in ("fr_assets_meta", "files", "squidlog") else run(f"SELECT * FROM {name}").all(),
            )
            for name in run("SHOW TABLES").scalars().all()
        }


def put_their_files(site, old):
    if old is FRUEC:
        return [site.put(banner_file(), [banner()]), site.put(landing_file(), [landing()])]
    return [site.put(beacon_file(), [beacon()]), site.put(landing_request_file(), [visit()])]


def assert_only_history(site):
    assert site.stored("SELECT id, timestamp, banner, campaign, count FROM bannerimpressions ORDER BY id") == [
        (1, "2025-12-02 00:01:00", "b1", "C1", FULL),
        (2, "2014-06-01 23:59:00", "Old", "März", 100),
        (3, "2014-06-01 23:59:00", "Old", "März", 200),
    ]
    assert site.stored("SELECT timestamp FROM landingpageimpression_raw") == [("2025-12-02 00:01:30",)]
    assert site.clicks("link_id") == [("nobody",), ("theirs",)]


def assert_history_in_lake(site, events):
    assert site.rows(
        "SELECT day::VARCHAR, banner, country, impressions FROM inherited_banner_counts UNION ALL "
        "SELECT minute::VARCHAR, landingpage, project, views FROM inherited_landing_counts UNION ALL "
        "SELECT 'events', '', '', (SELECT count(*) FROM banner_events) + count(*) FROM landing_events ORDER BY 1"
    ) == [
        ("2014-06-01", "Old", "XX", 300),
        ("2025-12-02", "b1", "US", FULL),
        ("2025-12-02 00:01:00", "Thank_You/ja", "donatewiki", 1),
        ("events", "", "", events),
    ]


@on_both_servers
def test_history_survives_late_files_backfills_and_retractions(server, tmp_path, old):
    site = site_on(server, tmp_path / "first", old)
    theirs = put_their_files(site, old)
    before = dump(site)
    assert "fr-assets migrate" in site.run(may_fail=True).failures[0]
    assert dump(site) == before

    migrate(site)
    site.run()
    assert_only_history(site)
    assert_history_in_lake(site, events=0)

    site.put(banner_file(LATE), [banner(), banner(banner="New", country="FR")])
    earlier = landing("2025-12-01T00:00:00Z", utm_source="SP1", contact_id="7", link_id="earlier")
    site.put(landing_file(LATE), [earlier, landing(utm_source="sp1", contact_id="9", link_id="new")])
    theirs[0].write_bytes(b"")
    for request in ({}, {"redo": Days(date(2014, 1, 1), date(2025, 12, 31))}):
        site.run(**request)
        assert site.cells("banner, c.iso_code, count") == [("New", "FR", 10), ("b1", "US", FULL + 10)]
        assert site.clicks("link_id") == [("new",), ("nobody",), ("theirs",)]
    assert_history_in_lake(site, events=4)

    fresh = Loader(tmp_path / "fresh", **site.settings)
    put_their_files(fresh, old)
    fresh.run()
    assert_history_in_lake(fresh, events=0)

    site.run(retract=(banner_file(LATE), landing_file(LATE)))
    assert_only_history(site)
    assert site.is_up_to_date()
    with site.open() as (home, _), pytest.raises(FrAssetsError, match="loaded by a predecessor"):
        check_retractable(home, [theirs[1].name.removesuffix(".gz")])


@on_both_servers
@pytest.mark.thorough
def test_a_migration_that_stops_after_any_statement_ends_the_same(server, tmp_path, old):
    whole = site_on(server, tmp_path, old)
    migrate(whole)
    assert migrate(whole).statements == []

    site = site_on(server, tmp_path, old)
    # Each attempt gets one statement further than the one before it, or than what that one made stick.
    left, reach = None, 1
    while len(statements := migrate(site, first=reach).statements) > reach:
        reach = reach + 1 if statements == left else 2
        left = statements
        with site.open() as (home, catalog), pytest.raises(StoreError, match="fr-assets migrate"):
            next(step for step in catalog.steps if step.title == "pgehres").stale(home, None)
    assert dump(site) == dump(whole)
    assert_only_history(site)


def test_a_file_that_fruec_left_half_loaded_is_loaded_afresh(mariadb, tmp_path):
    site = site_on(mariadb, tmp_path, FRUEC)
    assert HALF_BANNERS in " ".join(migrate(site).notes)
    site.put(HALF_BANNERS, [banner(banner="Half")] * 2)
    site.put(HALF_LANDINGS, [landing(utm_source="sp1", contact_id="8", link_id="whole")])
    site.run()
    assert site.cells() == [("Half", 20), ("b1", FULL)]
    assert site.clicks("link_id") == [("nobody",), ("theirs",), ("whole",)]
    assert site.stored("SELECT status, COUNT(*) FROM files GROUP BY status") == [("consumed", 4)]


@pytest.mark.parametrize(("kind", "odd"), [("mariadb", "x'FF37'"), ("mariadb", "'7 '"), ("mysql", "x'FF37'")])
@pytest.mark.thorough
def test_contact_ids_that_are_not_text_stay_as_they_are(request, tmp_path, kind, odd):
    server = request.getfixturevalue(kind)
    insert = f"INSERT INTO donatewiki_unique (utm_source, contact_id, link_id) VALUES ('sp1', {odd}, 'odd')"
    site = site_on(server, tmp_path, [*DJANGO_BANNER_STATS, insert])
    assert "contact_id stays binary" in " ".join(migrate(site).notes)
    site.put(landing_request_file(LATE), [visit(f"utm_source=sp1&contact_id={each}&link_id=new") for each in "7ä"])
    site.run()
    assert site.clicks("link_id") == [("new",), ("nobody",), ("odd",), ("theirs",)]
    site.run(retract=(landing_request_file(LATE).removesuffix(".gz"),))
    assert site.stored(f"SELECT link_id FROM donatewiki_unique WHERE contact_id = {odd}") == [("odd",)]


def test_tables_without_transactions_get_them(mariadb, tmp_path):
    site = site_on(mariadb, tmp_path, [*DJANGO_BANNER_STATS, "ALTER TABLE squidlog ENGINE = Aria"])
    migrate(site)
    engine = "SELECT engine FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name = 'files'"
    assert site.stored(engine) == [("InnoDB",)]
    assert_only_history(site)


CLASH = "INSERT INTO donatewiki_unique (utm_source, contact_id, file_id) VALUES ('ß', '1', 2), ('ss', '1', 2)"


@pytest.mark.parametrize(
    ("statements", "message"),
    [
        (["CREATE TABLE files (path TEXT)"], "neither those of DjangoBannerStats"),
        ([*FRUEC, "CREATE TABLE squidlog (id INT)"], "neither those of DjangoBannerStats"),
        ([*DJANGO_BANNER_STATS, "ALTER TABLE bannerimpressions DROP COLUMN count"], "lacks the column count"),
        ([*FRUEC, CLASH], "Rows 4 and 5 of donatewiki_unique"),
    ],
)
def test_what_cannot_be_adopted_is_left_as_it_is(mariadb, tmp_path, statements, message):
    site = site_on(mariadb, tmp_path, statements)
    before = dump(site)
    with pytest.raises(StoreError, match=message):
        migrate(site)
    assert dump(site) == before


@pytest.mark.thorough
def test_a_set_up_that_stops_after_any_statement_ends_the_same(tmp_path, pgehres_url):
    site = Loader(tmp_path, mysql_url=pgehres_url)
    planned = migrate(site, first=0).statements
    done = []
    while statements := migrate(site, first=2).statements:
        done += statements[:2]
    assert set(planned) <= set(done)
    assert site.is_up_to_date()


def test_the_command(mariadb, tmp_path):
    site = site_on(mariadb, tmp_path, DJANGO_BANNER_STATS)
    before = dump(site)
    printed = site.cli("migrate", "--dry-run").stdout
    assert "RENAME TABLE squidlog TO files;" in printed
    assert "-- Deprecated, and dropped only by --drop-deprecated: squidhost, landingpageimpressions." in printed
    assert dump(site) == before

    site.cli("migrate")
    assert_history_in_lake(site, events=0)
    assert site.stored("SELECT COUNT(*) FROM squidlog") == [(3,)]
    assert "squid_id" not in [row[2] for row in site.stored("SHOW INDEX FROM landingpageimpression_raw")]
    assert (tmp_path / "serving.sqlite").exists()
    kept = dump(site).keys()
    site.cli("migrate", "--drop-deprecated")
    assert kept - dump(site).keys() == {"squidhost", "landingpageimpressions"}


@both_predecessors
@pytest.mark.thorough
def test_a_repair_mends_our_rows_and_only_names_a_predecessors(mariadb, tmp_path, old):
    def differences():
        with site.open() as (home, catalog):
            compare_store(home, catalog.writers["pgehres/files"], Days())
        return site.problems("matches_lake")

    site = site_on(mariadb, tmp_path, old)
    migrate(site)
    site.put(banner_file(LATE), [banner(), banner("2025-12-03T00:00:00Z", banner="New")])
    site.put(landing_file(LATE), [landing(utm_source="sp1", contact_id=who, link_id="ours") for who in "79"])
    site.run()
    assert differences() == {}
    cells, clicks = site.cells(), site.clicks("link_id")

    site.execute(
        "UPDATE bannerimpressions SET count = 99 WHERE banner = 'New'",
        "UPDATE donatewiki_unique SET link_id = 'edited' WHERE link_id = 'ours'",
        "UPDATE bannerimpressions SET count = count + 1 WHERE id = 2",
    )
    assert len(differences()) == 3
    site.run(may_fail=True, repair=Days())
    assert (site.cells(), site.clicks("link_id")) == (cells, clicks)
    (message,) = differences().values()
    assert message.startswith("A predecessor's part is 301, and was 300")

    site.execute("TRUNCATE bannerimpressions")
    site.run(may_fail=True)
    assert site.cells() == [("B1", 10), ("New", 10)]
    assert list(site.problems("matches_lake")) == [
        f"pgehres/bannerimpressions {day}" for day in ("2014-06-01", "2025-12-02")
    ]
