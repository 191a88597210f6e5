"""SQL that writes and reads times by a pattern. A literal pattern becomes one for DuckDB's strftime or strptime."""

import re
from collections.abc import Sequence
from functools import partial
from itertools import groupby

from fr_assets.pipelines.backtrack.trino.calls import Calls
from fr_assets.pipelines.backtrack.trino.functions.time_patterns import Field, Piece, pieces_of
from fr_assets.pipelines.backtrack.trino.types import BIGINT, BOOLEAN, VARCHAR, Type
from fr_assets.pipelines.backtrack.trino.values import Value, literal
from fr_assets.resources.sql import quote_text

DATE, TIMESTAMP, ZONED = Type("date"), Type("timestamp", precision=3), Type("timestamptz", precision=3)
STRFTIME = {
    **{"yyyy": "%Y", "YYYY": "%Y", "yy": "%y", "xxxx": "%G", "ww": "%V", "DDD": "%j", "EEE": "%a", "EEEE": "%A"},
    **{"M": "%-m", "MM": "%m", "MMM": "%b", "MMMM": "%B", "d": "%-d", "dd": "%d", "a": "%p"},
    **{"H": "%-H", "HH": "%H", "h": "%-I", "hh": "%I", "mm": "%M", "ss": "%S", "SSS": "%g"},
}
# For strptime, each number's specifier and the values that it reads as Joda does. `?` marks a leading zero.
NUMBERS = {
    "M": ("%m", "0?[1-9]|1[0-2]"),
    "d": ("%d", r"0?[1-9]|[12]\d|3[01]"),
    "H": ("%H", r"0?\d|1\d|2[0-3]"),
    "h": ("%I", "0?[1-9]|1[0-2]"),
    "m": ("%M", r"[0-5]?\d"),
    "s": ("%S", r"[0-5]?\d"),
}
# The sets of fields, in this order, for which strptime and Joda fill in the same.
PLAIN_FIELDS = re.compile("(y|yM|yMd)?((H|ha)(m(sS?)?)?)?")
ISO_DATE = r"[1-9]\d{3}-\d\d-\d\d"
ISO_CLOCK = rf"{ISO_DATE}(T([01]\d|2[0-3]):\d\d(:\d\d(\.\d{{1,9}})?)?)?"
OFFSET = r"(Z|[+-]\d\d:?\d\d)"


def _format(dialect: str, calls: Calls, time: Value, pattern: Value) -> Value:
    has_zone = time.type.name == "timestamptz"
    if (time.type.precision or 0) > 3:
        time = calls.cast(time, ZONED if has_zone else TIMESTAMP)
    if pattern.constant is None:
        return _format_by_column(dialect, calls, time, pattern)
    try:
        pieces = _pieces_to_write(str(pattern.constant), dialect, has_zone)
    except ValueError as error:
        return Value(f"CAST(if({time} IS NULL, NULL, trino_fail({literal(str(error))})) AS VARCHAR)", VARCHAR)
    parts = []
    for plain, run in groupby(pieces, lambda piece: _specifier(piece) is not None):
        if plain:
            parts.append(f"strftime({_clock(time)}, {literal(''.join(_specifier(each) or '' for each in run))})")
        else:
            fields = (each for each in run if isinstance(each, Field))
            parts += [_field(calls, time, literal(each.letter), literal(each.count)) for each in fields]
    return Value(f"({' || '.join(parts)})", VARCHAR)


def _format_by_column(dialect: str, calls: Calls, time: Value, pattern: Value) -> Value:
    pieces = calls("pattern pieces", pattern, literal(dialect), Value(str(time.type.name == "timestamptz"), BOOLEAN))
    with calls.nested() as piece:
        field = _field(calls, time, Value(f"{piece}['letter']", VARCHAR), Value(f"{piece}['n']", BIGINT))
    texts = f"list_transform({pieces}, lambda {piece}: coalesce({piece}['text'], {field}))"
    return Value(f"if({time} IS NULL, NULL, list_aggregate({texts}, 'string_agg', ''))", VARCHAR)


def _pieces_to_write(pattern: str, dialect: str, has_zone: bool) -> Sequence[Piece]:
    pieces = pieces_of(pattern, dialect)
    if not has_zone and any(isinstance(each, Field) and each.letter in "zZ" for each in pieces):
        raise ValueError(f"the pattern '{pattern}' has a zone, and the timestamp has none")
    return pieces


def pieces_as_rows(pattern: str, dialect: str, has_zone: bool) -> list[dict[str, object]]:
    return [
        {"letter": None, "n": None, "text": each}
        if isinstance(each, str)
        else {"letter": each.letter, "n": each.count, "text": None}
        for each in _pieces_to_write(pattern, dialect, has_zone)
    ]


def _specifier(piece: Piece) -> str | None:
    return piece.replace("%", "%%") if isinstance(piece, str) else STRFTIME.get(piece.letter * piece.count)


def _clock(time: Value) -> str:
    return f"trino_clock({time})" if time.type.name == "timestamptz" else time.sql


def _field(calls: Calls, time: Value, letter: Value, count: Value) -> str:
    if time.type.name != "timestamptz":
        return f"trino_time_field({letter}, {count}, {time}, 0, 'UTC')"
    with calls.nested() as clock:
        field = f"trino_time_field({letter}, {count}, {clock}, trino_utc_offset({time}), trino_zone_of({time}))"
        field = f"list_transform([{_clock(time)}], lambda {clock}: if({clock} IS NULL, NULL, {field}))[1]"
    if letter.constant in ("z", None):
        return f"if({letter} = 'z', {calls('zone name', time, count)}, {field})"
    return field


def _parse(dialect: str, result: Type, calls: Calls, text: Value, pattern: Value, tried: bool = False) -> Value:
    """Text of the pattern's usual shape is read by DuckDB, and any other by `time_parsing.py`."""
    parsed = calls("parse time", text, pattern, literal(dialect), Value(str(tried), BOOLEAN))
    slow = calls.cast(calls("parsed time", parsed), result)
    try:
        pieces = [] if pattern.constant is None else list(pieces_of(str(pattern.constant), dialect))
    except ValueError:
        return slow
    has_offset = bool(pieces) and pieces[-1] in (Field("Z", 1, 0), Field("Z", 2, 0))
    if not (plain := _for_strptime(pieces[:-1] if has_offset else pieces)):
        return slow
    specifiers, shape = plain
    clock = f"regexp_replace({text}, '{OFFSET}$', '')" if has_offset else text.sql
    if "%y" not in specifiers.lower():
        clock, specifiers = f"'1970 ' || {clock}", f"%Y {specifiers}"
    quick = f"date_trunc('millisecond', try_strptime({clock}, {literal(specifiers)}))"
    if result == ZONED:
        quick = f"trino_from_clock({quick}, {_offset_in(text)})" if has_offset else f"trino_in_utc({quick})"
    return _by_shape(text, shape + OFFSET * has_offset, quick, slow)


def _for_strptime(pieces: Sequence[Piece]) -> tuple[str, str] | None:
    """DuckDB's pattern, and a regular expression for the text that it reads as Joda does."""
    letters = [each.letter.replace("Y", "y") for each in pieces if isinstance(each, Field)]
    if not letters or not PLAIN_FIELDS.fullmatch("".join(sorted(letters, key="yMdHhamsS".find))):
        return None
    specifiers = shape = ""
    for piece, following in zip(pieces, [*pieces[1:], ""], strict=True):
        ends_clearly = not (following[:1].isdigit() if isinstance(following, str) else following.digits)
        if not (found := _readable(piece, ends_clearly)):
            return None
        specifiers, shape = specifiers + found[0], f"{shape}(?:{found[1]})"
    return specifiers, shape


def _readable(piece: Piece, ends_clearly: bool) -> tuple[str, str] | None:
    match piece:
        case str():
            return piece.replace("%", "%%"), re.escape(piece)
        case Field("y" | "Y", 2, digits) if digits == 2 or ends_clearly:
            # The years between are those on which the ways to choose a century differ.
            return "%y", r"[0-37-9]\d"
        case Field("y" | "Y", _, digits) if digits == 4 or (digits > 4 and ends_clearly):
            return "%Y", r"[1-9]\d{3}"
        case Field("M", count, 0):
            return ("%b", "[A-Z][a-z]{2}") if count == 3 else ("%B", "[A-Z][a-z]+")
        case Field("a"):
            return "%p", "[AP]M"
        case Field("S", _, digits) if ends_clearly:
            return "%f", rf"\d{{1,{min(digits, 6)}}}"
        case Field(letter, _, 2) if letter in NUMBERS:
            specifier, values = NUMBERS[letter]
            return specifier, values if ends_clearly else values.replace("?", "")
    return None


def _offset_in(text: Value) -> str:
    return f"trino_zone(coalesce(nullif(regexp_extract({text}, '{OFFSET}$'), ''), 'UTC'))"


def _by_shape(text: Value, shape: str, quick: str, slow: Value) -> Value:
    tried = f"CASE WHEN regexp_full_match({text}, {quote_text(shape)}) THEN CAST({quick} AS {slow.type.in_duckdb}) END"
    return Value(f"coalesce({tried}, CASE WHEN {text} IS NOT NULL THEN {slow} END)", slow.type)


def from_iso8601_date(calls: Calls, text: Value) -> Value:
    return _by_shape(text, ISO_DATE, f"TRY_CAST({text} AS DATE)", calls("parse ISO date", text))


def from_iso8601_timestamp(calls: Calls, text: Value) -> Value:
    clock = f"date_trunc('millisecond', TRY_CAST(regexp_extract({text}, '{ISO_CLOCK}') AS TIMESTAMP))"
    slow = calls("parsed time", calls("parse ISO time", text))
    # An offset needs a time before it.
    shape = f"{ISO_DATE}|{ISO_CLOCK.removesuffix('?')}{OFFSET}?"
    return _by_shape(text, shape, f"trino_from_clock({clock}, {_offset_in(text)})", slow)


date_format = partial(_format, "mysql")
format_datetime = partial(_format, "joda")
to_char = partial(_format, "teradata")
date_parse = partial(_parse, "mysql", TIMESTAMP)
parse_datetime = partial(_parse, "joda", ZONED)
to_timestamp = partial(_parse, "teradata", TIMESTAMP)
to_date = partial(_parse, "teradata", DATE)
try_date_parse = partial(date_parse, tried=True)
try_parse_datetime = partial(parse_datetime, tried=True)
