"""The lake tables behind `v_event_N` and `v_user_N`: the base data, and one table for each task."""

import re
from collections.abc import Mapping

from fr_assets.ingest.source import FILENAME, LINE_NUMBER
from fr_assets.resources.sql import fingerprint
from fr_assets.resources.table import Column, Grain, Table

TASK_PREFIX = "backtrack/"
PROJECT_TABLE = re.compile(r"v_(event|user)_(0|[1-9][0-9]{0,8})")
# Records of one time apply in this order, then by line. The number of an SDK's file is padded, so that _10 follows _9.
FILE_ORDER = r"regexp_replace(filename, '_\d+$', '') || lpad(regexp_extract(filename, '_(\d+)$', 1), 9, '0')"

DAY = Column("day", "DATE", "The UTC day of `#time`.")
APP_ID = Column("app_id", "VARCHAR", "The project's appid.")
KIND = Column("kind", "VARCHAR", "`event` or `user`.")

EVENT_TIME = Column("event_time", "TIMESTAMP", "`#time`, taken as UTC.")
EVENT_NAME = Column("event_name", "VARCHAR", "NULL in a user's record.")
CONTENT = (
    Column("account_id", "VARCHAR", "NULL if not sent.", personal=True),
    Column("distinct_id", "VARCHAR", "NULL if not sent.", personal=True),
    Column(
        "properties",
        "MAP(VARCHAR, VARCHAR)",
        "Each value under its type and name, as in `number:level`. A `user_unset` has `unset:level`.",
        personal=True,
    ),
)
RECORD_TYPE = Column("record_type", "VARCHAR", "`#type`.")
EVENT_KEY = Column(
    "event_key",
    "VARCHAR",
    "The `#first_check_id` of a first event, or the `#event_id` of an updatable one; else NULL.",
    personal=True,
)

TA_RECORDS = Table(
    "ta_records",
    "The base data of `v_event_N` and `v_user_N`: one row for each valid line, whatever later lines do to it.",
    (DAY, APP_ID, KIND, EVENT_TIME, EVENT_NAME, *CONTENT, FILENAME, LINE_NUMBER, RECORD_TYPE, EVENT_KEY),
)

TA_KEYED_RECORDS = Table(
    "ta_keyed_records",
    "The records of first events and updatable events again, so that settling them reads no others.",
    (DAY, APP_ID, EVENT_TIME, EVENT_NAME, *CONTENT, FILENAME, LINE_NUMBER, RECORD_TYPE, EVENT_KEY),
)

# Any record may change an event of any day. With digests by day, a task is redone only if its own days change.
TA_KEYED_EVENTS = Table(
    "ta_keyed_events",
    "Each first event and each updatable event, as all its records leave it.",
    (DAY, APP_ID, EVENT_TIME, EVENT_NAME, *CONTENT, EVENT_KEY),
    grain=Grain.WHOLE,
    day_column="day",
)

TA_PROPERTIES = Table(
    "ta_properties",
    "The properties in each day's base data, by type. The first type seen for a name becomes its column's.",
    (
        DAY,
        APP_ID,
        KIND,
        Column("name", "VARCHAR", "In lower case."),
        Column("type", "VARCHAR", "`number`, `text`, `time`, `boolean`, `list` or `object`."),
        Column("records", "BIGINT", "How many records have a value of this type."),
        Column("shown", "BOOLEAN", "False if the column or the `#type` needs another type, or the name is unusable."),
    ),
)

TASK_COLUMNS = (
    Column("#event_time", "TIMESTAMP", "The result's `#time`."),
    Column("#event_name", "VARCHAR", "NULL in a user task."),
    Column("#account_id", "VARCHAR", "NULL if the result has none."),
    Column("#distinct_id", "VARCHAR", "NULL if the result has none."),
)


def task_table_name(filename: str) -> str:
    """`.json` is optional in the file name. A name that has to be simplified gets a hash, to keep it unique."""
    stem = filename[:-5] if filename.lower().endswith(".json") else filename
    if re.fullmatch(r"[a-z0-9_]+", stem):
        return TASK_PREFIX + stem
    return f"{TASK_PREFIX}{re.sub(r'[^a-z0-9_-]', '_', stem.lower())[:100]}_{fingerprint(stem)[:6]}"


def task_table(name: str, description: str = "", display_names: Mapping[str, str] | None = None) -> Table:
    """Beyond `TASK_COLUMNS`, each partition has the properties that its query returned."""
    properties = (Column(each, "property", shown) for each, shown in (display_names or {}).items())
    columns = (*TASK_COLUMNS, *properties)
    # Digests are keyed by event day, not run date, so that a downstream task depends only on the days it reads.
    return Table(name, description, columns, partition_column="run_date", day_column="#event_time", queryable=False)
