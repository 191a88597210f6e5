"""Telling what state a database is in, and setting up an empty one."""

import sqlalchemy as sa

from fr_assets.fundraising.pgehres import schema
from resources.database import Database
from resources.errors import StoreError

FORMAT_VERSION = "format_version"
ADOPTED_FROM = "adopted_from"
ADOPTED_AT = "adopted_at"


def facts(connection: sa.Connection) -> dict[str, str]:
    if not sa.inspect(connection).has_table(schema.meta.name):
        return {}
    return {name: value for name, value in connection.execute(sa.select(schema.meta.c.name, schema.meta.c.value))}


def is_ready(database: Database, connection: sa.Connection) -> bool:
    """Whether the tables are there. Raises if they are not ours to write."""
    inspector = sa.inspect(connection)
    present = {*inspector.get_table_names(), *inspector.get_view_names()}
    ours = {*schema.metadata.tables, *schema.VIEWS}
    # The table of facts is made first, so a set-up that was cut short is not taken for a predecessor's work.
    if schema.meta.name not in present and present & ours:
        raise StoreError(
            f"{database.description} holds tables that fr-assets did not make, and was left as it is: "
            "see `fr-assets migrate --dry-run`, or name an empty database."
        )
    version = int(facts(connection).get(FORMAT_VERSION, 0))
    if version > schema.FORMAT_VERSION:
        raise StoreError(f"{database.description} has a newer format than this release writes: upgrade fr-assets.")
    return version == schema.FORMAT_VERSION and ours <= present


def set_up(connection: sa.Connection) -> None:
    """Makes what is missing. MySQL commits each statement by itself, so any of them may be the last."""
    schema.meta.create(connection, checkfirst=True)
    schema.metadata.create_all(connection)
    views = sa.inspect(connection).get_view_names()
    for name, query in schema.VIEWS.items():
        if name not in views:
            connection.exec_driver_sql(f"CREATE VIEW {name} AS {query}")
    # Whatever was published went, at least in part, with the tables that had to be made.
    connection.execute(schema.published_files.update().values(fingerprint="unknown"))
    if FORMAT_VERSION not in facts(connection):
        connection.execute(schema.meta.insert().values(name=FORMAT_VERSION, value=str(schema.FORMAT_VERSION)))
    connection.commit()
