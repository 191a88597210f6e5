"""The ledger's migrations. They spell out their SQL, so that later changes to the schema do not alter them."""

import sqlalchemy as sa

from fr_assets.resources.formats import Format


def _add_health_record(connection: sa.Connection) -> None:
    for statement in (
        "ALTER TABLE files ADD COLUMN read_again_at DATETIME",
        "CREATE INDEX files_by_content ON files (source, content)",
        "UPDATE files SET read_again_at = loaded_at WHERE invalid LIKE '%is over a day in the future%'",
        "ALTER TABLE pieces ADD COLUMN signature TEXT",
        "ALTER TABLE pieces ADD COLUMN damage TEXT",
        "CREATE INDEX damaged_pieces ON pieces (table_name) WHERE damage IS NOT NULL",
        "CREATE TABLE states (asset TEXT NOT NULL, partition DATE NOT NULL, rows INTEGER, details JSON,"
        " unchecked BOOLEAN NOT NULL, unreported BOOLEAN NOT NULL, reported_code TEXT, reported_data TEXT,"
        " rows_before INTEGER, PRIMARY KEY (asset, partition))",
        "CREATE INDEX unchecked_states ON states (asset) WHERE unchecked = 1",
        "CREATE TABLE findings (asset TEXT NOT NULL, check_name TEXT NOT NULL, partition DATE NOT NULL,"
        " subject TEXT NOT NULL, message TEXT NOT NULL, PRIMARY KEY (asset, check_name, partition, subject))",
        "CREATE TABLE notes (topic TEXT NOT NULL, name TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (topic, name))",
        # Version 1 kept no results, so every partition is checked and reported once more.
        "INSERT INTO states (asset, partition, rows, unchecked, unreported)"
        " SELECT table_name, partition, rows, 1, 0 FROM partitions",
        "INSERT INTO notes VALUES ('ledger', 'upgraded', '1')",
    ):
        connection.exec_driver_sql(statement)


def _add_parts_and_revisions(connection: sa.Connection) -> None:
    for statement in (
        "ALTER TABLE pieces RENAME TO old_pieces",
        "CREATE TABLE pieces (table_name TEXT NOT NULL, partition DATE NOT NULL, owner TEXT NOT NULL,"
        " part INTEGER NOT NULL, path TEXT NOT NULL, first_row INTEGER NOT NULL, rows INTEGER NOT NULL,"
        " digests JSON NOT NULL, minutes BLOB, time_column TEXT, signature TEXT, damage TEXT,"
        " PRIMARY KEY (table_name, partition, owner, part))",
        "INSERT INTO pieces SELECT table_name, partition, owner, 0, path, 0, rows, digests, NULL, NULL, signature,"
        " damage FROM old_pieces",
        "DROP TABLE old_pieces",
        "CREATE INDEX ix_pieces_owner ON pieces (owner)",
        "CREATE INDEX ix_pieces_path ON pieces (path)",
        "CREATE INDEX damaged_pieces ON pieces (table_name) WHERE damage IS NOT NULL",
        "CREATE INDEX first_pieces ON pieces (table_name, path, signature) WHERE first_row = 0",
        "ALTER TABLE partitions ADD COLUMN spans JSON",
        "ALTER TABLE partitions ADD COLUMN revision INTEGER DEFAULT '0' NOT NULL",
        "CREATE INDEX ix_partitions_revision ON partitions (revision)",
        "ALTER TABLE states ADD COLUMN unchecked_minutes JSON",
        "CREATE TABLE file_changes (revision INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, filename TEXT NOT NULL,"
        " UNIQUE (filename))",
    ):
        connection.exec_driver_sql(statement)


def _add_file_summaries(connection: sa.Connection) -> None:
    """The next run adds the marks and the gaps, which depend on the sources."""
    for statement in (
        "ALTER TABLE sightings ADD COLUMN mark INTEGER",
        "CREATE INDEX ix_sightings_outcome ON sightings (outcome)",
        "CREATE INDEX files_by_load ON files (state, source, loaded_at, filename)",
        "CREATE INDEX files_by_delay ON files (source, abs(julianday(loaded_at) - julianday(stamp)), stamp)"
        " WHERE state != 'inherited'",
        "CREATE INDEX files_to_read_again ON files (read_again_at) WHERE read_again_at IS NOT NULL",
        "CREATE TABLE file_totals (source TEXT NOT NULL, rules TEXT NOT NULL, outcome TEXT NOT NULL,"
        " reason TEXT NOT NULL, files INTEGER NOT NULL, lines INTEGER NOT NULL,"
        " PRIMARY KEY (source, rules, outcome, reason))",
        "INSERT INTO file_totals SELECT source, rules, outcome, reason, count(*), sum(lines) FROM ("
        " SELECT source, rules, state, 'consumed' AS outcome, '' AS reason, consumed AS lines FROM files"
        " UNION ALL SELECT source, rules, state, 'ignored', key, value FROM files, json_each(ignored)"
        " UNION ALL SELECT source, rules, state, 'invalid', key, value FROM files, json_each(invalid)"
        ") WHERE state = 'loaded' GROUP BY source, rules, outcome, reason",
        "CREATE TABLE flawed_files (filename TEXT NOT NULL, invalid_share FLOAT NOT NULL,"
        " lines_add_up BOOLEAN NOT NULL, PRIMARY KEY (filename))",
        "INSERT INTO flawed_files SELECT filename, 1.0 * invalid / max(lines, 1), lines = consumed + ignored + invalid"
        " FROM (SELECT filename, lines, consumed, (SELECT coalesce(sum(value), 0) FROM json_each(ignored)) AS ignored,"
        " (SELECT coalesce(sum(value), 0) FROM json_each(invalid)) AS invalid FROM files WHERE state = 'loaded')"
        " WHERE invalid > 0 OR lines != consumed + ignored + invalid",
        "CREATE INDEX ix_flawed_files_invalid_share ON flawed_files (invalid_share)",
        "CREATE INDEX ix_flawed_files_lines_add_up ON flawed_files (lines_add_up)",
        "CREATE TABLE late_files (filename TEXT NOT NULL, table_name TEXT NOT NULL, seconds INTEGER NOT NULL,"
        " PRIMARY KEY (filename, table_name))",
        "INSERT INTO late_files SELECT filename, table_name,"
        " strftime('%s', stamp) - strftime('%s', min(partition), '+1 day') FROM files JOIN pieces ON owner = filename"
        " WHERE state = 'loaded' AND partition < date(stamp) AND partition > '0001-01-01'"
        " GROUP BY filename, table_name",
        "CREATE INDEX late_files_by_seconds ON late_files (table_name, seconds)",
        "CREATE TABLE shared_contents (source TEXT NOT NULL, content TEXT NOT NULL, PRIMARY KEY (source, content))",
        "INSERT INTO shared_contents SELECT source, content FROM files WHERE state = 'loaded' AND consumed > 0"
        " GROUP BY source, content HAVING count(*) > 1",
        "CREATE TABLE slot_lengths (source TEXT NOT NULL, seconds FLOAT NOT NULL, PRIMARY KEY (source))",
        "CREATE TABLE slot_gaps (source TEXT NOT NULL, first INTEGER NOT NULL, last INTEGER NOT NULL,"
        " PRIMARY KEY (source, first))",
    ):
        connection.exec_driver_sql(statement)


def _to_version_3(connection: sa.Connection) -> None:
    _add_parts_and_revisions(connection)
    _add_file_summaries(connection)


def _add_last_line(connection: sa.Connection) -> None:
    connection.exec_driver_sql("ALTER TABLE files ADD COLUMN last_line INTEGER DEFAULT '0' NOT NULL")


def _add_expired_ids(connection: sa.Connection) -> None:
    connection.exec_driver_sql(
        "CREATE TABLE expired_ids (scope TEXT NOT NULL, pseudonym TEXT NOT NULL, PRIMARY KEY (scope, pseudonym))"
        " WITHOUT ROWID"
    )


def _add_rotated_logs(connection: sa.Connection) -> None:
    for statement in (
        "ALTER TABLE files ADD COLUMN head BLOB",
        "ALTER TABLE files ADD COLUMN size INTEGER",
        "ALTER TABLE files ADD COLUMN first_loaded_at DATETIME",
        "ALTER TABLE sightings ADD COLUMN log TEXT",
        "CREATE INDEX sightings_by_log ON sightings (log) WHERE log IS NOT NULL",
    ):
        connection.exec_driver_sql(statement)


LEDGER_FORMAT = Format([_add_health_record, _to_version_3, _add_last_line, _add_expired_ids, _add_rotated_logs])
