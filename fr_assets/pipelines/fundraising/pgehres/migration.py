"""Migrations: setting up an empty database, or adopting an earlier loader's ("predecessor's") in place.

The plan is computed from the database's current state, so a migration can be interrupted after any statement and rerun.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field

import sqlalchemy as sa

from fr_assets.pipelines.fundraising.pgehres import schema, setup
from fr_assets.pipelines.fundraising.pgehres.reshape import Reshape
from fr_assets.resources.database import Database
from fr_assets.resources.errors import StoreError
from fr_assets.text.sentences import listed

DEPRECATED = (
    "squidhost", "squidrecord", "landingpageimpressions", "globalcollect_orderids", "globalcollect_orderids_unused",
)  # fmt: skip
# The name of `fr_assets_meta` during an adoption. Renaming it ends the adoption; until then nothing is published.
PENDING_FACTS = "fr_assets_adoption"

# Neither predecessor sets a time zone, so their TIMESTAMP values read back correctly only in the server's zone.
SERVER_TIME_ZONE = "SET time_zone = @@global.time_zone"

UNFINISHED = "SELECT id FROM files WHERE status = 'processing'"
THEIR_SHARES = (
    "(SELECT banner_imp_cell_id AS id, SUM(count) AS count FROM files_and_bannerimpressions "
    f"WHERE file_id IN ({UNFINISHED}) GROUP BY banner_imp_cell_id) AS shares USING (id)"
)
UNDO_UNFINISHED = [
    "START TRANSACTION",
    f"UPDATE bannerimpressions JOIN {THEIR_SHARES} "
    "SET bannerimpressions.count = bannerimpressions.count - shares.count",
    f"DELETE bannerimpressions FROM bannerimpressions JOIN {THEIR_SHARES} WHERE bannerimpressions.count = 0",
    *(
        f"DELETE {table} FROM {table} JOIN files ON files.id = file_id WHERE status = 'processing'"
        for table in ("files_and_bannerimpressions", "landingpageimpression_raw", "donatewiki_unique")
    ),
    "DELETE FROM files WHERE status = 'processing'",
    "COMMIT",
]


@dataclass
class Migration:
    statements: list[str] = field(default_factory=list)
    # What the operator should know.
    notes: list[str] = field(default_factory=list)

    def apply(self, connection: sa.Connection, progress: Callable[[str], None] = lambda _: None) -> None:
        in_transaction = False
        for statement in self.statements:
            progress(statement)
            connection.exec_driver_sql(statement)
            in_transaction = statement == "START TRANSACTION" or (in_transaction and statement != "COMMIT")
            if not in_transaction:
                connection.commit()


def plan_migration(database: Database, connection: sa.Connection, drop_deprecated: bool = False) -> Migration:
    """Read-only. Raises for anything that would block an adoption, before the first change is made."""
    inspector = sa.inspect(connection)
    tables, views = inspector.get_table_names(), inspector.get_view_names()
    if setup.is_foreign({*tables, *views}):
        migration = _adoption(database, connection, tables, views)
    else:
        migration = Migration([] if setup.is_ready(database, connection) else setup.statements(connection))
    if deprecated := [name for name in DEPRECATED if name in tables]:
        if drop_deprecated:
            migration.statements += [f"DROP TABLE {name}" for name in deprecated]
        else:
            migration.notes.append(f"Deprecated, and dropped only by --drop-deprecated: {', '.join(deprecated)}.")
    return migration


def _adoption(database: Database, connection: sa.Connection, tables: list[str], views: list[str]) -> Migration:
    facts: dict[str, str] = {}
    if PENDING_FACTS in tables:
        facts = {name: value for name, value in connection.exec_driver_sql(f"SELECT name, value FROM {PENDING_FACTS}")}
    predecessor = facts.get(setup.ADOPTED_FROM) or _predecessor(database, tables)
    migration = Migration([SERVER_TIME_ZONE], [f"{predecessor} made this database. Its rows and counts all stay."])
    work = migration.statements
    if PENDING_FACTS not in tables:
        work += setup.creation(connection, schema.meta.to_metadata(sa.MetaData(), name=PENDING_FACTS))
    if not facts:
        work.append(
            f"INSERT INTO {PENDING_FACTS} (name, value) VALUES ('{setup.ADOPTED_FROM}', '{predecessor}'), "
            f"('{setup.ADOPTED_AT}', UTC_TIMESTAMP(6)), ('{setup.FORMAT_VERSION}', '{schema.FORMAT.version}')"
        )
    if "squidlog" in tables:
        work.append("RENAME TABLE squidlog TO files")
    if "donatewiki_counts" in tables:
        work.append("RENAME TABLE donatewiki_counts TO donatewiki_counts_old")
        migration.notes.append("The table donatewiki_counts makes way for the view, as donatewiki_counts_old.")
    for table in (table for table in schema.metadata.tables.values() if table is not schema.meta):
        name = "squidlog" if table is schema.files and "squidlog" in tables else table.name
        if name in tables:
            reshape = Reshape(connection, table, name)
            work += [*reshape.statements(), *setup.missing_indexes(connection, table, reshape.indexes)]
            migration.notes += reshape.notes
        else:
            work += setup.creation(connection, table)
    if predecessor == "FRUEC":
        unfinished = (
            connection.exec_driver_sql("SELECT filename FROM files WHERE status = 'processing'").scalars().all()
        )
        if unfinished:
            work += UNDO_UNFINISHED
            migration.notes.append(f"Left half loaded, so undone for `run` to load afresh: {listed(unfinished, 20)}.")
    work += [_note_last_id(parent) for parent in (schema.files, schema.project, schema.language, schema.country)]
    work += [*setup.missing_views(views), f"RENAME TABLE {PENDING_FACTS} TO {schema.meta.name}"]
    return migration


def _note_last_id(parent: sa.Table) -> str:
    """Records the highest id that inherited rows refer to. Missing ids up to it are not reported, or used again."""
    column = "file_id" if parent is schema.files else f"{parent.name}_id"
    users = [table.name for table in schema.ASSETS if column in table.c]
    highest = ", ".join(f"(SELECT COALESCE(MAX({column}), 0) FROM {name})" for name in users)
    return f"REPLACE INTO {PENDING_FACTS} (name, value) SELECT '{setup.last_inherited_id(parent)}', GREATEST({highest})"


def _predecessor(database: Database, tables: Collection[str]) -> str:
    if not database.is_embedded and schema.bannerimpressions.name in tables:
        if "squidlog" in tables and "files" not in tables:
            return "DjangoBannerStats"
        if "squidlog" not in tables and "files" in tables and schema.files_and_bannerimpressions.name in tables:
            return "FRUEC"
    raise StoreError(
        f"{database.description} was left as it is, since its tables are neither those of DjangoBannerStats "
        "(squidlog and no files) nor those of FRUEC (files and no squidlog): name an empty database."
    )
