"""Warning of files that a home, restored from an older backup, sets back to an older version."""

from datetime import date

import sqlalchemy as sa

from fr_assets.graph.built_in_checks import ONE_HOME_WRITES
from fr_assets.graph.step import Run
from fr_assets.pipelines.fundraising.pgehres import schema
from fr_assets.pipelines.fundraising.pgehres.work import Work
from fr_assets.pipelines.fundraising.pgehres.write_count import database_is_ahead
from fr_assets.resources.health_record import StoredFinding

FILES = schema.ASSETS[schema.files]
MESSAGE = (
    "MySQL held a later version of it than this home, which was restored from an older backup; its counts are now the "
    "older ones. Load the later version again, or accept this with `fr-assets verify --repair`."
)


def note_files_set_back(run: Run, connection: sa.Connection, work: Work) -> None:
    """Each file's warning stays until it is loaded again, or a backfill or a repair covers it."""
    is_ahead = database_is_ahead(run.home, connection)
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
