"""Literals: NULL, booleans, numbers, text and bytes."""

import re
from collections.abc import Iterator, Sequence

from sqlglot import exp
from sqlglot.tokenizer_core import Token, TokenType

from fr_assets.pipelines.backtrack.errors import TaskError
from fr_assets.pipelines.backtrack.trino.types import BOOLEAN, DOUBLE, MAX_DIGITS, VARCHAR, Type
from fr_assets.pipelines.backtrack.trino.values import NULL, Value, literal

# With a base or with separators, which SQLGlot would read as bytes, or as a number and an alias.
UNUSUAL_NUMBER = re.compile(r"0[xX][0-9a-fA-F_]{1,40}\b|0[oObB][0-7_]{1,80}\b|[\d.]*\d_\d[\d_.]*")


def with_plain_numbers(tokens: Sequence[Token], sql: str) -> Iterator[Token]:
    end = 0
    for token in (each for each in tokens if each.start >= end):
        if token.token_type in (TokenType.NUMBER, TokenType.HEX_STRING) and (
            found := UNUSUAL_NUMBER.match(sql, token.start)
        ):
            end, digits = found.end(), found[0].replace("_", "")
            token.token_type, token.text = TokenType.NUMBER, str(int(digits, 0)) if digits[1].isalpha() else digits
        yield token


def constant(node: exp.Expr) -> Value:
    match node:
        case exp.Null():
            return NULL
        case exp.Boolean():
            return Value(node.sql(), BOOLEAN)
        case exp.HexString():
            return Value(f"unhex('{node.name}')", Type("varbinary"))
        case exp.UnicodeString():
            return Value(f"({node.sql('duckdb')})", VARCHAR)
    return literal(node.name) if node.is_string else number(node.name)


def number(text: str) -> Value:
    if "e" in text.lower():
        return Value(f"CAST('{text}' AS DOUBLE)", DOUBLE)
    whole, point, fraction = text.lstrip("-0").partition(".")
    if len(whole + fraction) > MAX_DIGITS:
        raise TaskError(f"the number {text[:50]} has more than {MAX_DIGITS} digits")
    if not point and -(2**63) <= int(text) < 2**63:
        return literal(int(text))
    decimal = Type("decimal", precision=max(len(whole + fraction), 1), scale=len(fraction))
    return Value(f"CAST('{text}' AS {decimal.in_duckdb})", decimal)
