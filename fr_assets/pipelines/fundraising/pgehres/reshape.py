"""The single ALTER TABLE that gives a predecessor's table the current columns and keys, without changing its values."""

from dataclasses import dataclass

import sqlalchemy as sa
from sqlalchemy.dialects import mysql

from fr_assets.resources.database import CHARSET, COLLATION
from fr_assets.resources.errors import StoreError

INTEGERS = ("tinyint", "smallint", "mediumint", "int", "bigint")
# Columns that a predecessor may lack, with the default for existing rows. The source file of those rows is unknown.
ADDED = {
    "file_id": "NULL",
    "directory": "NOT NULL DEFAULT ''",
    "status": "NOT NULL DEFAULT 'consumed'",
    **dict.fromkeys(("sample_rate", "consumed_events", "ignored_events", "invalid_events"), "NULL"),
    **dict.fromkeys(("language", "country"), "NOT NULL DEFAULT ''"),
    **dict.fromkeys(("squid_id", "squid_sequence"), "NULL"),
    "processed": "NOT NULL DEFAULT 0",
}
COLUMNS = """
SELECT column_name, data_type, character_maximum_length, collation_name, is_nullable = 'YES', column_default IS NOT NULL
FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = %s
"""
ENGINE = "SELECT engine FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name = %s"


@dataclass(frozen=True)
class Found:
    kind: str
    width: int | None
    collation: str | None
    nullable: bool
    has_default: bool


class Reshape:
    """`name` is the table's current name in the database, which may differ from `table.name`."""

    def __init__(self, connection: sa.Connection, table: sa.Table, name: str) -> None:
        self._connection, self._table, self._name = connection, table, name
        self._found = {row[0]: Found(*row[1:]) for row in connection.exec_driver_sql(COLUMNS, (name,))}
        self.indexes = sa.inspect(connection).get_indexes(name)
        self.notes: list[str] = []
        if lacking := [c.name for c in table.columns if c.name not in self._found and c.name not in ADDED]:
            raise StoreError(f"The table {name} is not a predecessor's, as it lacks the column {lacking[0]}.")

    def statements(self) -> list[str]:
        changes = [*filter(None, map(self._column, self._table.columns)), *self._keys()]
        # A file's rows must commit together, which MyISAM and Aria cannot do.
        if self._connection.exec_driver_sql(ENGINE, (self._name,)).scalar() != "InnoDB":
            changes.append("ENGINE = InnoDB")
        return [f"ALTER TABLE {self._table.name}\n    " + ",\n    ".join(changes)] if changes else []

    def _column(self, column: sa.Column[object]) -> str | None:
        found, kind = self._found.get(column.name), column.type.compile(self._connection.dialect)
        if isinstance(column.type, sa.String) and not isinstance(column.type, sa.Enum):
            width = max(column.type.length or 0, (found and found.width) or 0)
            kind = f"VARCHAR({width}) CHARACTER SET {CHARSET} COLLATE {_collation(column)}"
        if found is None:
            return f"ADD COLUMN `{column.name}` {kind} {ADDED[column.name]}"
        if not self._must_change(column, found):
            return None
        options = "NULL" if found.nullable else "NOT NULL"
        if column.primary_key:
            options += " AUTO_INCREMENT"
        elif found.has_default and not found.nullable and isinstance(column.type, sa.String):
            options += " DEFAULT ''"
        return f"MODIFY COLUMN `{column.name}` {kind} {options}"

    def _must_change(self, column: sa.Column[object], found: Found) -> bool:
        if isinstance(column.type, sa.DateTime):
            return found.kind == "timestamp"
        if isinstance(column.type, sa.Integer):
            needed = "bigint" if isinstance(column.type, sa.BigInteger) else "int"
            narrow = found.kind in INTEGERS[: INTEGERS.index(needed)]
            return narrow and column.name not in ("squid_id", "squid_sequence", "processed")
        if isinstance(column.type, sa.Enum) or not isinstance(column.type, sa.String):
            return False
        if found.kind == "varbinary" and not self._is_text(column.name):
            self.notes.append(f"{self._name}.{column.name} stays binary: as text, some of its values would change.")
            return False
        return found.collation != _collation(column) or (found.width or 0) < (column.type.length or 0)

    def _is_text(self, name: str) -> bool:
        """False if a value is not valid UTF-8, or ends in a space, which would no longer distinguish two keys."""
        unconvertible = f"NOT HEX(CONVERT({name} USING {CHARSET})) <=> HEX({name}) OR RIGHT({name}, 1) = ' '"
        return not self._connection.exec_driver_sql(f"SELECT 1 FROM {self._name} WHERE {unconvertible} LIMIT 1").all()

    def _keys(self) -> list[str]:
        unique = {index["name"]: index["column_names"] for index in self.indexes if index["unique"]}
        # With every sequence number stored as 0, this key let one view replace another from the same host and second.
        changes = [f"DROP INDEX `{name}`" for name, columns in unique.items() if "squid_id" in columns]
        for key in self._table.constraints:
            if isinstance(key, sa.UniqueConstraint):
                is_new = key.columns.keys() not in unique.values()
                if is_new or any(self._collates_otherwise(column) for column in key.columns):
                    self._check_distinct(key)
                if is_new:
                    changes.append(f"ADD UNIQUE KEY ({', '.join(key.columns.keys())})")
        return changes

    def _collates_otherwise(self, column: sa.Column[object]) -> bool:
        return self._found[column.name].collation not in (None, _collation(column))

    def _check_distinct(self, key: sa.UniqueConstraint) -> None:
        names = key.columns.keys()
        values = [
            f"CONVERT({c.name} USING {CHARSET}) COLLATE {_collation(c)}" if self._collates_otherwise(c) else c.name
            for c in key.columns
        ]
        clash = self._connection.exec_driver_sql(
            f"SELECT MIN(id), MAX(id) FROM {self._name} WHERE {' AND '.join(f'{n} IS NOT NULL' for n in names)} "
            f"GROUP BY {', '.join(values)} HAVING COUNT(*) > 1 LIMIT 1"
        ).first()
        if clash:
            raise StoreError(
                f"Rows {clash[0]} and {clash[1]} of {self._name} have the same ({', '.join(names)}) under {COLLATION}: "
                "merge or rename them, and migrate again."
            )


def _collation(column: sa.Column[object]) -> str:
    return getattr(column.type.dialect_impl(mysql.dialect()), "collation", None) or COLLATION
