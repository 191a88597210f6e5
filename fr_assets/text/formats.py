"""Functions that write a value as people read it, for a `Field` or a `Figure`."""

from datetime import date, datetime
from decimal import Decimal
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import babel

__all__ = ["change", "compact", "count", "country", "language", "moment", "money", "month", "percent"]

Number = int | float | Decimal
MISSING = "\N{EN DASH}"


def count(value: Number) -> str:
    return f"{value:z,.0f}"


def money(value: Number) -> str:
    return f"{value:,.2f}"


def compact(value: Number) -> str:
    """For a headline: 12,345 but 1.23 M."""
    for size, letter in ((10**12, "T"), (10**9, "B"), (10**6, "M")):
        if value >= size * 0.9995:
            return f"{float(value) / size:#.3g}".rstrip(".") + f"\N{NO-BREAK SPACE}{letter}"
    return count(value)


def rate(value: Number) -> str:
    return f"{value:,.2f}" if abs(float(value)) >= 0.1 or not value else f"{value:.4f}"


def percent(share: Number) -> str:
    return "<0.1%" if 0 < share < 0.0005 else f"{share:z.1%}"


def change(share: Number) -> str:
    return f"{share:+z,.1%}".replace("-", "\N{MINUS SIGN}")


def p_value(value: Number) -> str:
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def moment(value: date) -> str:
    return value.isoformat(" ", "minutes") if isinstance(value, datetime) else value.isoformat()


def month(value: date) -> str:
    return f"{value:%b %Y}"


def span(first: date, last: date) -> str:
    start, end = f"{first:%b} {first.day}", f"{last:%b} {last.day}, {last.year}"
    if first.year != last.year:
        return f"{start}, {first.year} to {end}"
    return end if first == last else f"{start} to {end}"


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def words(name: str) -> str:
    return name.replace("_", " ").capitalize()


def country(code: str) -> str:
    return "Unknown" if code in ("XX", "--", "ZZ") else str(_english().territories.get(code, code))


def language(code: str) -> str:
    name = _english().languages.get(code)
    return f"{name} ({code})" if name else code


@cache
def _english() -> "babel.Locale":
    import babel

    return babel.Locale("en")


OF_NUMBERS = (count, money, rate, percent, change, p_value)
