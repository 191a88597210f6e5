"""Reads and writes JSON text as Trino does, for the rows that DuckDB's own functions would get wrong."""

import json
import math
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from typing import Any, NoReturn

BLANKS = re.compile(r"[ \t\r\n]*")
# A number or a word must not run on. A string or a bracket may be followed by anything.
BARE_VALUE = re.compile(
    r"-?(0|[1-9][0-9]*)(?![0-9])(\.[0-9]++|(?!\.))([eE][+-]?[0-9]+|(?![eE]))|(true|false|null)(?!\w)"
)
PATH_STEP = re.compile(r'\.([\w:]+)|\[(\w+)\]|\["((?:[^"\\]|\\["\\])*)"\]')
TO_ESCAPE = re.compile(r"[\ud800-\udfff\U00010000-\U0010ffff]|\\\\|\\u00..")


class Members(list[tuple[str, Any]]):
    """An object that keeps repeated keys."""


def _refuse(text: str) -> NoReturn:
    raise ValueError(f"Cannot convert '{text[:100]}' to JSON")


WITH_DICTS = json.JSONDecoder(parse_constant=_refuse)
WITH_MEMBERS = json.JSONDecoder(parse_constant=_refuse, object_pairs_hook=Members)


def read(text: str) -> Any:
    try:
        return WITH_DICTS.decode(text)
    except (ValueError, RecursionError):
        _refuse(text)


def read_first(text: str) -> Any:
    """Ignores what follows the first value."""
    try:
        return _Reader(text).value(WITH_DICTS)
    except (ValueError, RecursionError):
        _refuse(text)


def utf16(text: str) -> bytes:
    """Java holds, orders and hashes text in this form."""
    return text.encode("utf-16-be", "surrogatepass")


def scientific(number: float) -> str:
    """As Trino casts a double to text."""
    if not math.isfinite(number):
        return json.dumps(number)
    if not number:
        return f"{number:.0f}E0"
    mantissa, exponent = f"{Decimal(repr(number)).normalize():E}".split("E")
    return f"{mantissa}{'.0' * ('.' not in mantissa)}E{int(exponent)}"


def write(value: Any, *, sort_keys: bool = False, escape_emoji: bool = True) -> str:
    def escaped(found: re.Match[str]) -> str:
        if found[0].startswith("\\"):
            return found[0][:2] + found[0][2:].upper()
        units = utf16(found[0]).hex(" ", 2).upper().split()
        return "".join(f"\\u{unit}" for unit in units) if escape_emoji or len(units) == 1 else found[0]

    def written(item: Any) -> str:
        match item:
            case dict() | Members():
                pairs = item.items() if isinstance(item, dict) else item
                ordered = sorted(pairs, key=lambda pair: utf16(pair[0])) if sort_keys else pairs
                return "{" + ",".join(f"{written(key)}:{written(each)}" for key, each in ordered) + "}"
            case list():
                return f"[{','.join(map(written, item))}]"
            case float() if item and not 1e-3 <= abs(item) < 1e7:
                return scientific(item) if math.isfinite(item) else f'"{scientific(item)}"'
            case Decimal():
                return str(item)
        return json.dumps(item, ensure_ascii=False)

    return TO_ESCAPE.sub(escaped, written(value))


def parse(text: str) -> str:
    return write(read(text), sort_keys=True)


def try_parse(text: str) -> str | None:
    with suppress(ValueError):
        return parse(text)
    return None


def respell(text: str, escape_emoji: bool) -> str:
    return write(WITH_MEMBERS.decode(text), escape_emoji=escape_emoji)


def spell_decimal(text: str) -> str:
    return str(Decimal(text))


def is_scalar(text: str) -> bool:
    return not isinstance(read(text), list | dict)


@lru_cache(maxsize=1000)
def steps_of(path: str) -> tuple[str, ...]:
    """The keys or indexes in a path such as `$.a[0]["b c"]`."""
    if not re.fullmatch(rf"\$(?:{PATH_STEP.pattern})*", path):
        raise ValueError(f"Invalid JSON path: '{path}'")
    return tuple(re.sub(r"\\(.)", r"\1", "".join(parts)) for parts in PATH_STEP.findall(path))


def index_of(step: str) -> int | None:
    return int(step) if re.fullmatch(r"[+-]?\d+", step) else None


class _Reader:
    """Reads from the start, and raises ValueError only on reaching a fault."""

    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0

    def peek(self) -> str:
        self.at = BLANKS.match(self.text, self.at).end()  # type: ignore[union-attr]
        return self.text[self.at : self.at + 1]

    def expect(self, symbol: str) -> None:
        if self.peek() != symbol:
            _refuse(self.text)
        self.at += 1

    def value(self, decoder: json.JSONDecoder = WITH_MEMBERS) -> Any:
        if self.peek() not in '"[{':
            found = BARE_VALUE.match(self.text, self.at)
            # At the top level, a number must be followed by a blank.
            if not found or (found[1] and not self.text[: self.at].strip() and self.text[found.end() :][:1].strip()):
                _refuse(self.text)
        value, self.at = decoder.raw_decode(self.text, self.at)
        return value

    def scalar(self) -> str | None:
        """A number keeps its text."""
        if self.peek() in "[{":
            return None
        start, value = self.at, self.value()
        if isinstance(value, str):
            return value.encode(errors="replace").decode()
        return None if value is None else self.text[start : self.at]

    def size(self) -> int:
        if self.peek() == '"':
            return 0
        return len(value) if isinstance(value := self.value(), list) else 0

    def places(self, opening: str) -> Iterator[str | int]:
        """Stops before each value in an array or an object, which the caller must read, and gives its key or index."""
        self.expect(opening)
        count = 0
        while self.peek() != ("]" if opening == "[" else "}"):
            if count:
                self.expect(",")
            if opening == "[":
                yield count
            else:
                key = self.value() if self.peek() == '"' else _refuse(self.text)
                self.expect(":")
                yield key
            count += 1

    def enter(self, step: str) -> None:
        for place in self.places("[" if self.peek() == "[" else "{"):
            if place in (step, index_of(step)):
                return
            self.value()
        _refuse(self.text)


def _at(text: str, path: str, take: Callable[[_Reader], Any]) -> Any:
    steps, reader = steps_of(path), _Reader(text)
    with suppress(ValueError, RecursionError):
        for step in steps:
            reader.enter(step)
        return take(reader)
    return None


def scalar_at(text: str, path: str) -> Any:
    return _at(text, path, _Reader.scalar)


def value_at(text: str, path: str) -> Any:
    return _at(text, path, lambda reader: write(reader.value()))


def size_at(text: str, path: str) -> Any:
    return _at(text, path, _Reader.size)


def array_contains(text: str, sought: object) -> Any:
    def search(reader: _Reader) -> bool:
        items = (reader.value() for _ in reader.places("["))
        return any(type(item) is type(sought) and item == sought for item in items)

    return _at(text, "$", search)


def array_item(text: str, index: int) -> Any:
    """A string loses its quotes, as in Trino, and so is no valid JSON."""

    def search(reader: _Reader) -> str | None:
        items = []
        for place in reader.places("["):
            nested = reader.peek() in "[{"
            items.append(write(reader.value(WITH_DICTS), escape_emoji=False) if nested else reader.scalar())
            if place == index:
                return items[-1]
        return items[index] if -len(items) <= index < 0 else None

    return _at(text, "$", search)
