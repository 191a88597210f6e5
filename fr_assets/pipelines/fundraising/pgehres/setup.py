"""Detecting the state of a database, and setting up an empty one."""

from collections.abc import Collection, Sequence

import sqlalchemy as sa
from sqlalchemy.engine.interfaces import ReflectedIndex
from sqlalchemy.schema import CreateIndex, CreateTable

from fr_assets.pipelines.fundraising.pgehres import schema
from fr_assets.resources.database import Database
from fr_assets.resources.errors import StoreError

FORMAT_VERSION = "format_version"
ADOPTED_FROM = "adopted_from"
ADOPTED_AT = "adopted_at"
SHARE_ROWS = "share_rows"
OURS = {*schema.metadata.tables, *schema.VIEWS}


def facts(connection: sa.Connection) -> dict[str, str]:
    if not sa.inspect(connection).has_table(schema.meta.name):
        return {}
    return {name: value for name, value in connection.execute(sa.select(schema.meta.c.name, schema.meta.c.value))}


def record(connection: sa.Connection, name: str, value: object) -> None:
    if not connection.execute(schema.meta.update().where(schema.meta.c.name == name).values(value=str(value))).rowcount:
        connection.execute(schema.meta.insert().values(name=name, value=str(value)))


def last_inherited_id(parent: sa.Table) -> str:
    """The key in `fr_assets_meta` for the highest id of `parent` that a predecessor's rows refer to."""
    return f"last_inherited_{parent.name}_id"


def is_foreign(present: Collection[str]) -> bool:
    """True if another program created these tables and their adoption is not complete."""
    # A set-up creates `fr_assets_meta` first; an adoption creates it last.
    return schema.meta.name not in present and not OURS.isdisjoint(present)


def is_ready(database: Database, connection: sa.Connection) -> bool:
    """True if all tables exist in the current format. Raises if fr-assets must not write to this database."""
    present = _present(connection)
    if is_foreign(present):
        raise StoreError(
            f"{database.description} holds tables that fr-assets did not make, and was left as it is: "
            "`fr-assets migrate` adopts those of DjangoBannerStats or FRUEC (try --dry-run first)."
        )
    is_current = schema.FORMAT.is_current(database.description, _stored_format(connection))
    if lost := _missing_irreplaceable_table(connection, present):
        raise StoreError(
            f"{database.description} lacks {lost}, without which its counts would be doubled: restore that table from "
            "a backup, or name an empty database to have it filled from the lake."
        )
    return is_current and present >= OURS


def _present(connection: sa.Connection) -> set[str]:
    inspector = sa.inspect(connection)
    return {*inspector.get_table_names(), *inspector.get_view_names()}


def _stored_format(connection: sa.Connection) -> int:
    return int(facts(connection).get(FORMAT_VERSION, 0))


def upgrade(connection: sa.Connection) -> None:
    """Migrates a database that an earlier release set up."""

    def record_format(version: int) -> None:
        record(connection, FORMAT_VERSION, version)
        connection.commit()

    if stored := _stored_format(connection):
        schema.FORMAT.upgrade(connection, stored, record_format)


def _missing_irreplaceable_table(connection: sa.Connection, present: Collection[str]) -> str | None:
    """The name of a missing table that cannot be recreated, since only it records where stored counts came from."""
    shares, cells, marks = schema.files_and_bannerimpressions, schema.bannerimpressions, schema.published_files
    if shares.name not in present and cells.name in present and connection.scalar(sa.select(cells.c.id).limit(1)):
        return shares.name
    return marks.name if marks.name not in present and ADOPTED_FROM in facts(connection) else None


def set_up(connection: sa.Connection) -> None:
    upgrade(connection)
    for statement in statements(connection):
        connection.exec_driver_sql(statement)
        connection.commit()


def statements(connection: sa.Connection) -> list[str]:
    """The statements that create what is missing. MySQL commits each separately, so set-up may stop after any."""
    if _stored_format(connection) and _present(connection) >= OURS:
        return []
    inspector = sa.inspect(connection)
    tables = inspector.get_table_names()
    # A missing table took some published rows with it, so mark every file for republishing.
    marks = schema.published_files.name
    work = [f"UPDATE {marks} SET fingerprint = 'unknown'"] if marks in tables else []
    if SHARE_ROWS in facts(connection):
        work.append(f"DELETE FROM {schema.meta.name} WHERE name = '{SHARE_ROWS}'")
    for table in dict.fromkeys([schema.meta, *schema.metadata.tables.values()]):
        if table.name not in tables:
            work += creation(connection, table)
        else:
            work += missing_indexes(connection, table, inspector.get_indexes(table.name))
    work += missing_views(inspector.get_view_names())
    if FORMAT_VERSION not in facts(connection):
        work.append(
            f"INSERT INTO {schema.meta.name} (name, value) VALUES ('{FORMAT_VERSION}', '{schema.FORMAT.version}')"
        )
    return work


def creation(connection: sa.Connection, table: sa.Table) -> list[str]:
    return [str(CreateTable(table).compile(connection)).strip(), *missing_indexes(connection, table, [])]


def missing_indexes(connection: sa.Connection, table: sa.Table, present: Sequence[ReflectedIndex]) -> list[str]:
    """Statements for the missing indexes. An existing index with the same first column counts, whatever its name."""
    leading = {index["column_names"][0] for index in present}
    return [
        str(CreateIndex(index).compile(connection))
        for index in sorted(table.indexes, key=lambda index: str(index.name))
        if index.columns[0].name not in leading and index.info.get("only_on") in (None, connection.dialect.name)
    ]


def missing_views(present: Collection[str]) -> list[str]:
    return [f"CREATE VIEW {name} AS {query}" for name, query in schema.VIEWS.items() if name not in present]
