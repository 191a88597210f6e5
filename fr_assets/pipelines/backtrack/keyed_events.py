"""The step that settles first events and updatable events.

Any record may change an event of any day, so the table is one partition. But each day's events are a piece of their
own, whose fingerprint covers their keys and the days of records that they come from. Only stale pieces are written.
"""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from pathlib import Path

from fr_assets.graph.derived import Derived
from fr_assets.graph.staleness import Content
from fr_assets.graph.step import Run, Written
from fr_assets.home import Home
from fr_assets.pipelines.backtrack.tables import FILE_ORDER, TA_KEYED_EVENTS, TA_KEYED_RECORDS
from fr_assets.resources import duck
from fr_assets.resources.change import Change
from fr_assets.resources.piece_files import StagedPiece
from fr_assets.resources.sql import fingerprint, quote_text, sql_beside
from fr_assets.resources.table import Days

sql = sql_beside(__file__)

EVENT_DAYS = sql("keyed_event_days")
BY_DAY = """
SELECT event_day, sum(hash(hash(app_id, event_name, event_key, is_first_event))),
    list_sort(list_distinct(flatten(list(DISTINCT record_days))))
FROM event_days GROUP BY event_day
"""
RECORDS = f"""
SELECT *, {FILE_ORDER} AS file_order
FROM (SELECT *, record_type = 'track' AS is_first_event FROM ta_keyed_records)
SEMI JOIN (FROM event_days WHERE list_contains($days, event_day)) USING (app_id, event_name, event_key, is_first_event)
"""


class SettleEvents(Derived):
    """Runs on DuckDB whatever the engine, like all of backtrack. A piece's `part` is the ordinal of its day."""

    def __init__(self) -> None:
        super().__init__(TA_KEYED_EVENTS, sql("ta_keyed_events"), [TA_KEYED_RECORDS])
        self.rules = fingerprint(self.rules, EVENT_DAYS.logic, RECORDS)

    def run(self, run: Run) -> Iterator[Written]:
        home, table = run.home, self.table
        if not (stale := self._stale(home, run.request)):
            return
        run.progress(f"Computing {table.name}")
        with home.duckdb.cursor() as cursor, home.lake.staging() as staging:
            duck.attach(cursor, TA_KEYED_RECORDS, home.lake.files(TA_KEYED_RECORDS))
            duck.execute(cursor, f"CREATE TEMP TABLE event_days AS {EVENT_DAYS.text}")
            content, wanted, sources = Content(home.ledger, TA_KEYED_RECORDS), {}, {}
            for day, keys, record_days in duck.execute(cursor, BY_DAY).fetchall():
                digests = [content.digest(Days(each, each)) for each in record_days]
                wanted[day.toordinal()], sources[day] = fingerprint(self.rules, keys, digests), record_days

            held = home.ledger.partitions(table).get(date.min)
            recorded = dict(held.spans or ()) if held and not run.request.days_to_redo(table) else {}
            fresh = {part for part, _ in wanted.items() & recorded.items()}
            kept = {
                piece.part: piece for piece in home.ledger.pieces(table) if piece.part in fresh and not piece.damage
            }
            due = {day: record_days for day, record_days in sources.items() if day.toordinal() not in kept}
            change = Change(self._settle(home, cursor, due, staging / "rows"), spared=list(kept.values()))
            change.partitions[table, date.min] = stale[date.min]
            change.spans[table, date.min] = sorted(wanted.items())
            home.lake.commit(change)
        yield Written(table, date.min, home.ledger.partitions(table)[date.min].rows)

    def _settle(
        self, home: Home, cursor: duck.Connection, due: Mapping[date, Sequence[date]], folder: Path
    ) -> list[StagedPiece]:
        """`due` has the days whose events to write, each with the days of their records."""
        if not due:
            return []
        duck.attach(cursor, TA_KEYED_RECORDS, home.lake.files_in(TA_KEYED_RECORDS, set().union(*due.values())))
        events = duck.partitioned_rows(self.table, f"WITH records AS ({RECORDS}) FROM (\n{self.sql.text}\n)")
        parts = f"SELECT *, day - DATE '{date.min}' + 1 AS _part FROM ({events})"
        options = f"{duck.PARQUET}, PARTITION_BY (_partition, _part)"
        duck.execute(cursor, f"COPY ({parts}) TO {quote_text(folder)} ({options})", {"days": list(due)})
        return duck.collect(cursor, self.table, folder)
