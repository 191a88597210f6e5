"""Currencies as exports name them: by code, by sign or by English name."""

import re
from collections.abc import Iterable
from functools import cache

from fr_assets.ingest.raw_file import Refused

SIGNS = {
    "€": "EUR", "£": "GBP", "₹": "INR", "₩": "KRW", "₪": "ILS", "₽": "RUB", "₺": "TRY", "₴": "UAH", "₱": "PHP",
    "₫": "VND", "฿": "THB", "₦": "NGN", "円": "JPY", "US$": "USD", "CA$": "CAD", "C$": "CAD", "A$": "AUD",
    "AU$": "AUD", "NZ$": "NZD", "HK$": "HKD", "S$": "SGD", "NT$": "TWD", "MX$": "MXN", "R$": "BRL", "JP¥": "JPY",
    "CN¥": "CNY", "ZŁ": "PLN", "KČ": "CZK", "FT": "HUF",
}  # fmt: skip
# A sign of several currencies stays a sign, until a code beside it or the reporting currency settles it.
SHARED_SIGNS = {
    "$": ("USD", "CAD", "AUD", "NZD", "HKD", "SGD", "TWD", "MXN", "ARS", "CLP", "COP", "UYU"),
    "¥": ("JPY", "CNY"),
    "KR": ("SEK", "NOK", "DKK", "ISK"),
}
CODE = re.compile(r"[A-Z]{3}")


@cache
def _codes_by_name() -> dict[str, str]:
    """Each ISO code by itself, by its English name and by the plural."""
    from babel import Locale

    names = Locale("en").currencies.items()
    return {text.upper(): code for code, name in names for text in (code, name, f"{name}s")}


def currency_named(text: str) -> str | None:
    """The code or shared sign, or None if the text is no currency."""
    name = text.upper().removesuffix(".")
    if name in SHARED_SIGNS or CODE.fullmatch(text):
        return name
    return SIGNS.get(name) or _codes_by_name().get(name)


def is_known_currency(text: str) -> bool:
    """Unlike `currency_named`, this does not take any three capitals for a code."""
    return text.upper() in SIGNS or text.upper() in SHARED_SIGNS or text.upper() in _codes_by_name()


def one_currency(texts: Iterable[str]) -> str | None:
    """What a row's cells and headings say together. Text that is no known currency stands for one of its own."""
    named = {currency_named(text) or text.upper() for text in texts if text}
    named -= {sign for sign, codes in SHARED_SIGNS.items() if named.intersection(codes)}
    if len(named) > 1:
        raise Refused(f"the amount is said to be in {' and in '.join(sorted(named))}; give it one currency")
    return next(iter(named), None)


def shared_sign_of(code: str | None) -> str:
    return next((sign for sign, codes in SHARED_SIGNS.items() if code in codes), "")
