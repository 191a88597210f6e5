"""Whether anything but this home has written to the database since it last did.

Both count the transactions, and the home counts each one first. So the database's count is the higher only if another
home wrote, or this one was restored from an older backup.
"""

import sqlalchemy as sa

from fr_assets.home import Home
from fr_assets.pipelines.fundraising.pgehres import setup
from fr_assets.resources.health_record import Topic

WRITES = "writes"


def count_write(home: Home, connection: sa.Connection) -> None:
    in_database, in_home = _counts(home, connection)
    count = max(in_database, in_home or 0) + 1
    home.health.note(Topic.LEDGER, {_note_name(home): str(count)})
    setup.record(connection, WRITES, count)


def database_is_ahead(home: Home, connection: sa.Connection) -> bool:
    in_database, in_home = _counts(home, connection)
    return in_home is not None and in_database > in_home


def home_wrote_last(home: Home, connection: sa.Connection) -> bool:
    in_database, in_home = _counts(home, connection)
    return in_home is not None and in_database <= in_home


def _counts(home: Home, connection: sa.Connection) -> tuple[int, int | None]:
    """The home has no count of a database that it has not written to."""
    noted = home.health.notes(Topic.LEDGER).get(_note_name(home))
    return int(setup.facts(connection).get(WRITES, 0)), int(noted) if noted else None


def _note_name(home: Home) -> str:
    return f"writes to {'the embedded database' if home.pgehres.is_embedded else home.pgehres.description}"
