"""Taking forgotten and expired ids out of pgehres.

The rows of this home's files are written again from the lake, as after any change. This is for the other rows, and for
the bytes that deleted rows leave. The database notes the demand that it has met, so a restored one is treated again.
"""

import mmap
from collections.abc import Collection
from datetime import timedelta
from pathlib import Path

import pyarrow as pa
import sqlalchemy as sa

from fr_assets.home import Home
from fr_assets.ingest.pseudonyms import Pseudonyms
from fr_assets.ingest.replacing import Replacement
from fr_assets.pipelines.fundraising.pgehres import setup, stored
from fr_assets.pipelines.fundraising.pgehres.batch import published_by_us
from fr_assets.pipelines.fundraising.pgehres.stored import clicks, views
from fr_assets.resources.table import Days

DEMAND_MET = "pseudonyms"
ROWS_PER_TRANSACTION = 20_000
TEXTS = {clicks: ("contact_id", "utm_source", "utm_campaign", "link_id"), views: ("utm_key",)}


def is_owed(pseudonyms: Pseudonyms, connection: sa.Connection) -> bool:
    return pseudonyms.is_in_use and setup.facts(connection).get(DEMAND_MET) != str(pseudonyms.demand())


def replace_in_others_rows(pseudonyms: Pseudonyms, connection: sa.Connection, foreign: Collection[int] = ()) -> None:
    """Those of a predecessor, and of the `foreign` files, which this home never loaded.

    Do this before publishing, which would not know a donor's click under a pseudonym for one that is stored already.
    """
    if not is_owed(pseudonyms, connection) or not (foreign or stored.is_adopted(connection)):
        return
    met = pseudonyms.demand().met_through(setup.facts(connection).get(DEMAND_MET))
    # Views have no id to expire.
    for table in [clicks, views] if pseudonyms.lengths and not met else [clicks]:
        others = ~published_by_us(table.c.file_id) | table.c.file_id.in_(foreign)
        # By day, so that what expires is known before the later clicks are looked at.
        for day in stored.days_with_rows(connection, table, Days(met + timedelta(days=1)) if met else Days()):
            query = sa.select(*table.c["id", *TEXTS[table]]).where(others, stored.within(table, Days(day, day)))
            last_id = 0
            while rows := connection.execute(
                query.where(table.c.id > last_id).order_by(table.c.id).limit(ROWS_PER_TRANSACTION)
            ).all():
                held = [
                    {name: _decoded(value) for name, value in row._asdict().items()} | {"_day": day} for row in rows
                ]
                _replace(pseudonyms, connection, table, held)
                connection.commit()
                last_id = rows[-1].id


def _decoded(value: object) -> object:
    """A predecessor's column may have stayed binary."""
    return value.decode(errors="backslashreplace") if isinstance(value, bytes | bytearray) else value


def _replace(pseudonyms: Pseudonyms, connection: sa.Connection, table: sa.Table, held: list[dict[str, object]]) -> None:
    names = TEXTS[table]
    schema = pa.schema({"id": pa.int64(), **dict.fromkeys(names, pa.string()), "_day": pa.date32()})
    with pseudonyms.home.duckdb.cursor() as cursor:
        cursor.register("held", pa.Table.from_pylist(held, schema))
        new = Replacement(pseudonyms, cursor, "FROM held").applied_to("FROM held")
        changed = cursor.execute(f"SELECT id, {', '.join(names)} FROM ({new}) WHERE _changed").fetchall()
    for row_id, *values in changed:
        try:
            connection.execute(table.update().filter_by(id=row_id).values(dict(zip(names, values, strict=True))))
        except sa.exc.IntegrityError:
            # The donor's click on this e-mail is stored under the pseudonym already.
            connection.execute(table.delete().filter_by(id=row_id))


def record_demand_met(pseudonyms: Pseudonyms, connection: sa.Connection) -> None:
    """Call it once all files are written from a lake that has met the demand."""
    pseudonyms.home.pgehres.erase_deleted_rows(connection)
    setup.record(connection, DEMAND_MET, pseudonyms.demand())
    connection.commit()


def replaced_in_database(pseudonyms: Pseudonyms, ids: Collection[str]) -> set[str]:
    """The ids whose pseudonyms have a click, which may be a predecessor's alone."""
    with pseudonyms.home.pgehres.connect() as connection:
        return {e for e in ids if not stored.is_empty(connection, clicks, clicks.c.contact_id == pseudonyms.of(e))}


def unused_embedded_database(home: Home, ids: Collection[str]) -> Path | None:
    """Its file, if a server has taken its place and it has the bytes of an id. Nothing writes to it any more."""
    file = home.folder / "pgehres.sqlite"
    if home.pgehres.is_embedded or not file.exists() or not file.stat().st_size:
        return None
    with file.open("rb") as opened, mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return file if any(content.find(each.encode()) >= 0 for each in ids) else None
