"""Parses the path language of the SQL/JSON functions into steps of `json_steps.py`."""

import re
from decimal import Decimal
from functools import lru_cache, partial
from typing import Any, NoReturn

from fr_assets.pipelines.backtrack.trino.functions import json_steps as steps
from fr_assets.pipelines.backtrack.trino.functions.json_steps import Path

NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"
TOKEN = re.compile(rf'"(?:[^"]|"")*"|{NUMBER}|\$?\w+|\.\.|[=!<>]=|<>|&&|\|\||\S')
CONSTANTS = {"null": None, "true": True, "false": False}
# From the loosest to the tightest.
OPERATORS = (("||",), ("&&",), (*steps.COMPARISONS, "starts"), ("+", "-"), ("*", "/", "%"))
ARITHMETIC_LEVEL = 3
# Trino 434 parses these, and does not support them either.
UNSUPPORTED = ("like_regex", "datetime")


def number_of(text: str) -> int | float | Decimal:
    return float(text) if "e" in text.lower() else Decimal(text) if "." in text else int(text)


@lru_cache(maxsize=1000)
def compile_path(text: str, variables: frozenset[str]) -> tuple[bool, Path]:
    """Whether the mode is lax, and the function that evaluates the path."""
    parser = _Parser(text, variables)
    mode = parser.expect("lax", "strict")
    path = parser.expression(ARITHMETIC_LEVEL)
    parser.expect("")
    return mode == "lax", path


def _constant(value: Any) -> Path:
    return lambda _: [value]


class _Parser:
    def __init__(self, text: str, variables: frozenset[str]) -> None:
        self.text, self.variables = text, variables
        # In reverse, with an empty token for the end.
        self.tokens: list[str] = ["", "", *reversed(TOKEN.findall(text))]

    def fail(self) -> NoReturn:
        if (word := self.tokens[-1].lower()) in UNSUPPORTED:
            raise ValueError(f"{word} in a JSON path is not supported")
        raise ValueError(f"the JSON path '{self.text}' is not valid near {self.tokens[-1] or 'its end'}")

    def accept(self, *choices: str) -> str | None:
        return self.tokens.pop().lower() if self.tokens[-1].lower() in choices else None

    def expect(self, *choices: str) -> str:
        found = self.accept(*choices)
        return self.fail() if found is None else found

    def closed(self, level: int = 0) -> Path:
        self.expect("(")
        inner = self.expression(level)
        self.expect(")")
        return inner

    def expression(self, level: int) -> Path:
        if level == len(OPERATORS):
            return self.unary()
        path = self.expression(level + 1)
        while symbol := self.accept(*OPERATORS[level]):
            if symbol == "starts":
                self.expect("with")
            step = steps.connect if symbol in ("||", "&&") else steps.calculate
            step = steps.compare if level == ARITHMETIC_LEVEL - 1 else step
            path = partial(step, symbol, path, self.expression(level + 1))
        return path

    def unary(self) -> Path:
        if sign := self.accept("+", "-"):
            return partial(steps.apply_method, sign, self.unary())
        if self.accept("!"):
            return partial(steps.negate, self.unary())
        if self.accept("exists"):
            return partial(steps.exists, self.closed(ARITHMETIC_LEVEL))
        path = self.primary()
        if self.accept("is"):
            self.expect("unknown")
            return partial(steps.is_unknown, path)
        while symbol := self.accept(".", "..", "[", "?"):
            path = self.accessor(symbol, path)
        return path

    def primary(self) -> Path:
        token = self.tokens[-1]
        if token == "(":
            return self.closed()
        if word := self.accept(*CONSTANTS):
            return _constant(CONSTANTS[word])
        if word := self.accept("$", "@", "last"):
            return partial(steps.from_context, word)
        if token.startswith("$"):
            if (name := self.tokens.pop()[1:]) not in self.variables:
                raise ValueError(f'no value is passed for ${name} in a JSON path: write PASSING … AS "{name}"')
            return lambda context: [context.variables[name]]
        if re.fullmatch(NUMBER, token):
            return _constant(number_of(self.tokens.pop()))
        return _constant(self.name()) if token.startswith('"') else self.fail()

    def name(self) -> str:
        if not re.fullmatch(r'(?s)".*"|[^\W\d]\w*', self.tokens[-1]):
            self.fail()
        token = self.tokens.pop()
        return token[1:-1].replace('""', '"') if token.startswith('"') else token

    def accessor(self, symbol: str, base: Path) -> Path:
        if symbol == "?":
            return partial(steps.keep, base, self.closed())
        if symbol == "..":
            return partial(steps.descendants, base, self.name())
        if symbol == "[":
            return partial(steps.elements, base, self.subscripts())
        if self.tokens[-2] != "(":
            return partial(steps.members, base, None if self.accept("*") else self.name())
        method = self.expect("type", "size", "keyvalue", "double", "abs", "floor", "ceiling")
        self.expect("(")
        self.expect(")")
        return partial(steps.apply_method, method, base)

    def subscripts(self) -> list[tuple[Path, Path]]:
        """The first and last index of each range. There are none for `[*]`."""
        ranges: list[tuple[Path, Path]] = []
        while self.accept(",") if ranges else not self.accept("*"):
            first = self.expression(ARITHMETIC_LEVEL)
            ranges.append((first, self.expression(ARITHMETIC_LEVEL) if self.accept("to") else first))
        self.expect("]")
        return ranges
