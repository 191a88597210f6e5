"""Noticing that the database is ahead of the home, as it is after the home was restored from an older backup.

Both count the transactions, and the home counts each one first. So the database's count is the higher only then.
"""

from datetime import date

import sqlalchemy as sa

from fr_assets.graph.built_in_checks import ONE_HOME_WRITES
from fr_assets.graph.step import Run
from fr_assets.home import Home
from fr_assets.pipelines.fundraising.pgehres import schema, setup
from fr_assets.pipelines.fundraising.pgehres.work import Work
from fr_assets.resources.health_record import StoredFinding, Topic

FILES = schema.ASSETS[schema.files]
WRITES = "writes"
MESSAGE = (
    "MySQL held a later version of it than this home, which was restored from an older backup; its counts are now the "
    "older ones. Load the later version again, or accept this with `fr-assets verify --repair`."
)


def count_write(home: Home, connection: sa.Connection) -> None:
    in_database, in_home = _counts(home, connection)
    count = max(in_database, in_home or 0) + 1
    home.health.note(Topic.LEDGER, {_note_name(home): str(count)})
    setup.record(connection, WRITES, count)


def note_files_set_back(run: Run, connection: sa.Connection, work: Work) -> None:
    """Each file's warning stays until it is loaded again, or a backfill or a repair covers it."""
    in_database, in_home = _counts(run.home, connection)
    is_ahead = in_home is not None and in_database > in_home
    loaded, on_purpose = {each.filename for each in run.report.loaded}, run.request.repair or run.request.redo
    changing = {
        name for name, value in work.files.items() if name in work.published and work.published[name][1] != value
    }
    set_back = changing - loaded - set(work.foreign) if is_ahead and not on_purpose else set()
    mended = [
        each
        for each in run.home.health.findings(FILES, ONE_HOME_WRITES)
        if each.subject in loaded or run.request.repair or (on_purpose and each.subject in work.files)
    ]
    run.home.health.replace_findings(
        mended, [StoredFinding(FILES.key, ONE_HOME_WRITES, date.min, MESSAGE, name) for name in set_back]
    )


def _counts(home: Home, connection: sa.Connection) -> tuple[int, int | None]:
    """The home has no count of a database that it has not written to."""
    noted = home.health.notes(Topic.LEDGER).get(_note_name(home))
    return int(setup.facts(connection).get(WRITES, 0)), int(noted) if noted else None


def _note_name(home: Home) -> str:
    return f"writes to {'the embedded database' if home.pgehres.is_embedded else home.pgehres.description}"
