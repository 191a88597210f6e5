"""Keeps the ledger's summaries of its file records, which answer what no index can without reading every record.

None depends on a setting. Each statement is about the files in `:names`, a JSON list.
"""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager

import sqlalchemy as sa

# CROSS JOIN makes SQLite start from the names, and not from an index of all loaded files.
_LOADED = """
    WITH loaded AS (
        SELECT files.* FROM json_each(:names) CROSS JOIN files ON filename = value WHERE state = 'loaded'
    )
"""
_ADD_TO_TOTALS = """
    INSERT INTO file_totals
    SELECT source, rules, outcome, reason, :sign * count(*), :sign * sum(lines)
    FROM (
        SELECT source, rules, 'consumed' AS outcome, '' AS reason, consumed AS lines FROM loaded
        UNION ALL SELECT source, rules, 'ignored', key, value FROM loaded, json_each(ignored)
        UNION ALL SELECT source, rules, 'invalid', key, value FROM loaded, json_each(invalid)
    )
    GROUP BY source, rules, outcome, reason
    ON CONFLICT (source, rules, outcome, reason)
    DO UPDATE SET files = files + excluded.files, lines = lines + excluded.lines
"""
_ADD_FLAWED = """
    INSERT INTO flawed_files
    SELECT filename, 1.0 * invalid / max(lines, 1), lines = consumed + ignored + invalid
    FROM (
        SELECT filename, lines, consumed,
            (SELECT coalesce(sum(value), 0) FROM json_each(ignored)) AS ignored,
            (SELECT coalesce(sum(value), 0) FROM json_each(invalid)) AS invalid
        FROM loaded
    )
    WHERE invalid > 0 OR lines != consumed + ignored + invalid
"""
_ADD_LATE = """
    INSERT INTO late_files
    SELECT filename, table_name, strftime('%s', stamp) - strftime('%s', min(partition), '+1 day') AS seconds
    FROM loaded CROSS JOIN pieces ON owner = filename
    WHERE partition < date(stamp) AND partition > '0001-01-01'
    GROUP BY filename, table_name
"""
# Equal files of a feed are different messages.
_ADD_SHARED = """
    INSERT OR IGNORE INTO shared_contents
    SELECT source, content FROM loaded
    WHERE consumed > 0 AND filename NOT LIKE '%@%.feed' AND EXISTS (
        SELECT 1 FROM files AS twin INDEXED BY files_by_content
        WHERE twin.source = loaded.source AND twin.content = loaded.content AND twin.filename != loaded.filename
            AND twin.state = 'loaded' AND twin.consumed > 0 AND twin.filename NOT LIKE '%@%.feed'
    )
"""
_CONTENTS = "SELECT DISTINCT source, content FROM loaded WHERE consumed > 0"
_DROP_UNSHARED = """
    DELETE FROM shared_contents WHERE source = :source AND content = :content AND NOT EXISTS (
        SELECT 1 FROM files INDEXED BY files_by_content
        WHERE source = :source AND content = :content AND state = 'loaded' AND consumed > 0 LIMIT 1 OFFSET 1
    )
"""


@contextmanager
def keeping_summaries(connection: sa.Connection, filenames: Collection[str]) -> Iterator[None]:
    """Goes around the writing of these files' records. Their pieces must have been written before it ends."""
    names, execute = {"names": json.dumps(list(filenames))}, connection.exec_driver_sql
    execute(_LOADED + _ADD_TO_TOTALS, names | {"sign": -1})
    earlier_contents = [row._asdict() for row in execute(_LOADED + _CONTENTS, names)]
    yield
    execute(_LOADED + _ADD_TO_TOTALS, names | {"sign": 1})
    execute("DELETE FROM file_totals WHERE files = 0")
    for table in ("flawed_files", "late_files"):
        execute(f"DELETE FROM {table} WHERE filename IN (SELECT value FROM json_each(:names))", names)
    for statement in (_ADD_FLAWED, _ADD_LATE, _ADD_SHARED):
        execute(_LOADED + statement, names)
    if earlier_contents:
        execute(_DROP_UNSHARED, earlier_contents)
