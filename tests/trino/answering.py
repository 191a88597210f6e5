"""A query's answer from Trino and from the translation, in one form: Trino's own JSON."""

import base64
import json
import math
import re
from contextlib import closing
from datetime import UTC, datetime, timedelta, timezone
from functools import partial
from zoneinfo import ZoneInfo

from fr_assets.pipelines.backtrack.errors import TaskError
from fr_assets.pipelines.backtrack.sandbox import run_command
from fr_assets.pipelines.backtrack.trino.translation import translate
from fr_assets.pipelines.backtrack.trino.types import parse_type

REFERENCE = datetime(2018, 7, 1, 15, 13, 23, 234_000)
# Errors that mean that a case is badly written, not that a function refuses a value.
MISTAKES = {"SYNTAX_ERROR", "FUNCTION_NOT_FOUND", "COLUMN_NOT_FOUND", "TABLE_NOT_FOUND", "MISSING_SCHEMA_NAME"}


def ask_trino(host, port, query):
    from trino.dbapi import connect
    from trino.exceptions import TrinoQueryError

    with closing(connect(host=host, port=port, user="test", timezone="UTC", legacy_primitive_types=True)) as connection:
        try:
            cursor = connection.cursor().execute(query)
            rows = cursor.fetchall()
        except TrinoQueryError as error:
            return error.error_name
        # The translation does not keep the lengths of text.
        types = [str(parse_type(re.sub(r"varchar\(\d+\)", "varchar", each[1]))) for each in cursor.description]
        return [types, sorted(rows, key=_sort_key)]


class Translator:
    """Answers queries on one connection, and remembers which signatures they used."""

    def __init__(self, connection):
        self.connection, self.signatures_used, self._prepared = connection, set(), set()

    def execute(self, command):
        if command in self._prepared:
            return []
        if not isinstance(command, str) or command.startswith("CREATE"):
            self._prepared.add(command)
        return run_command(self.connection, command)

    def answer(self, query):
        """As `ask_trino` gives it, or a TaskError, and what the translation warned of."""
        try:
            translation = translate(query, REFERENCE, self.execute, keep_zones=True)
        except TaskError as error:
            return error, []
        self.signatures_used |= translation.signatures_used
        types = [each.type for each in translation.columns]
        try:
            rows = [list(map(_as_json, types, row)) for row in self.execute(translation.sql)]
        except TaskError as error:
            return error, translation.uncovered
        return [list(map(str, types)), sorted(rows, key=_sort_key)], translation.uncovered


def agree(recorded, ours):
    if isinstance(recorded, str) or isinstance(ours, TaskError):
        # SQL that DuckDB cannot even plan is a fault of the translation, whatever Trino says.
        return (
            isinstance(recorded, str)
            and isinstance(ours, TaskError)
            and not re.search("(Binder|Parser) Error", str(ours))
        )
    return recorded[0] == ours[0] and _equal(recorded[1], ours[1], 1e-6 if "real" in str(ours[0]) else 1e-9)


def _equal(one, other, tolerance):
    same = partial(_equal, tolerance=tolerance)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(same, one, other))
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(same(value, other[key]) for key, value in one.items())
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other, rel_tol=tolerance, abs_tol=1e-300)
    return one == other


def _sort_key(row):
    return json.dumps(row, sort_keys=True)


def _as_json(kind, value):
    if value is None:
        return None
    match kind.name:
        case "array":
            return [_as_json(kind.items[0], each) for each in value]
        case "row":
            return list(map(_as_json, kind.items, value.values() if isinstance(value, dict) else value))
        case "map":
            keys = (_as_json(kind.items[0], key) for key in value)
            names = (key if isinstance(key, str) else json.dumps(key) for key in keys)
            return {name: _as_json(kind.items[1], each) for name, each in zip(names, value.values(), strict=True)}
        case "real" | "double":
            return value if math.isfinite(value) else json.dumps(value)
        case "decimal":
            return format(value, "f")
        case "varbinary":
            return base64.b64encode(value).decode()
        case "date" | "uuid":
            return str(value)
        case "time" | "timestamp":
            return _clock(value, kind.precision)
        case "timetz":
            return _clock(value.replace(tzinfo=None), kind.precision) + value.isoformat()[-6:]
        case "timestamptz":
            local = value["utc"].replace(tzinfo=UTC).astimezone(_zone(value["zone"])).replace(tzinfo=None)
            return f"{_clock(local, kind.precision)} {value['zone']}"
        case "interval_day":
            span = abs(value)
            return f"{'-' * (value < timedelta())}{span.days} {_clock((datetime.min + span).time(), 3)}"
        case "interval_month":
            # DuckDB's client counts a month as 30 days.
            return "{}{}-{}".format("-" * (value.days < 0), *divmod(abs(value.days) // 30, 12))
    return value


def _clock(value, precision):
    """With the digits that the type has, and any further ones that the value should not have."""
    whole, _, fraction = str(value).partition(".")
    return f"{whole}.{fraction.rstrip('0').ljust(precision, '0')}".rstrip(".")


def _zone(name):
    if name[0] not in "+-":
        return ZoneInfo(name)
    return timezone(int(f"{name[0]}1") * timedelta(hours=int(name[1:3]), minutes=int(name[4:])))
