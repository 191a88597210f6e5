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


LEDGER_FORMAT = Format([_add_health_record, _add_parts_and_revisions])
