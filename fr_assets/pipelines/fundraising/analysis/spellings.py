"""Parsing dates and amounts as spreadsheets write them. An ambiguous value is resolved by the rest of its column."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import NamedTuple

from fr_assets.ingest.raw_file import Refused
from fr_assets.pipelines.fundraising.analysis.currencies import currency_named

# Over 27 years of days. More distinct dates than this means an unknown time format, and each is slow to try.
MAX_DATES = 10_000
# The time of day at the end of a date. It may have an offset, the name of a zone, or both.
CLOCK = re.compile(
    r"(?:T|,? (?:at )?)(\d{1,2})(:\d\d(?::\d\d(?:[.,]\d+)?)?) ?(?:([AP])\.?M\b\.?)? ?"
    r"(?:(?:UTC|GMT|Z)? ?([+-]\d\d?(?::?\d\d)?))? ?[(\[]?([A-Z][\w/+ -]*)?[)\]]?$",
    re.IGNORECASE | re.ASCII,
)
MEDIAWIKI_TIME = re.compile(r"(\d{8})(\d\d)(\d\d)(\d\d) ?([A-Za-z+-].*)?", re.ASCII)
# A spreadsheet's serial date: days since SERIAL_ZERO. A date cell shows this once it has lost its format.
SERIAL = re.compile(r"[45]\d{4}([.,]\d+)?", re.ASCII)
SERIAL_ZERO = datetime(1899, 12, 30)
CLEAR_DATES = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d.%m.%y", "%d-%b-%Y", "%d-%b-%y"),
    *(f"{day}{form}" for day in ("", "%a ", "%A ") for form in ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")),
)
ORDERED_DATES = {
    "day-first": ("%d/%m/%Y", "%d/%m/%y", "%d-%m-%Y"),
    "month-first": ("%m/%d/%Y", "%m/%d/%y", "%m-%d-%Y"),
}
# The digits of an amount, and the text on either side of them.
AMOUNT = re.compile(r"(\D*?(?:[a-z]\.)?) ?([.,]?\d(?:.*\d)?[.,]?)(\D*)", re.ASCII)
MINUS = "-\N{MINUS SIGN}\N{EN DASH}"
NUMBERS = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}(?:[, '’]\d{3})+)(?:\.(\d+))?([eE][+-]?\d\d?)?", re.ASCII),  # noqa: RUF001
    ",": re.compile(r"(\d*|[1-9]\d{0,2}(?:[. '’]\d{3})+)(?:,(\d+))?([eE][+-]?\d\d?)?", re.ASCII),  # noqa: RUF001
}


class Time(NamedTuple):
    # As it was spelled.
    date: str
    # As ISO 8601; empty if there is none.
    clock: str = ""
    zone: str = ""


class Amount(NamedTuple):
    digits: str = ""
    is_negative: bool = False
    # The codes and signs of currency around it.
    signs: tuple[str, ...] = ()


def split_time(text: str) -> Time:
    if clock := CLOCK.search(text):
        hour = int(clock[1])
        if clock[3] and hour <= 12:
            hour = hour % 12 + (12 if clock[3] in "Pp" else 0)
        rest = clock[2].replace(",", ".") if len(clock[2]) > 3 else f"{clock[2]}:00"
        return Time(text[: clock.start()], f"{hour:02}{rest}", clock[4] or clock[5] or "")
    if digits := MEDIAWIKI_TIME.fullmatch(text):
        return Time(digits[1], f"{digits[2]}:{digits[3]}:{digits[4]}", digits[5] or "")
    if SERIAL.fullmatch(text):
        moment = SERIAL_ZERO + timedelta(seconds=round(float(text.replace(",", ".")) * 86400))
        return Time(f"{moment:%Y-%m-%d}", "" if text.isdigit() else f"{moment:%H:%M:%S}")
    return Time(text)


def split_amount(text: str) -> Amount:
    """It has no digits unless all else in the text is a currency, a plus, a minus or an accountant's brackets."""
    if not (parts := AMOUNT.fullmatch(text)):
        return Amount()
    before, digits, after = parts.groups()
    signs = tuple(re.findall(rf"[^\s()+{re.escape(MINUS)}]+", f"{before} {after}"))
    # 5,- is a round five.
    has_minus = any(mark in before or (mark in after and digits[-1].isdigit()) for mark in MINUS)
    is_negative = has_minus or ("(" in before and ")" in after)
    return Amount(digits.rstrip(".,"), is_negative, signs) if all(map(currency_named, signs)) else Amount()


def dates_among(times: Mapping[str, int], column: str) -> dict[str, int]:
    """The first line of each date, from that of each time, for `DATE_ORDER` to settle."""
    dates: dict[str, int] = {}
    for text, line_number in times.items():
        dates.setdefault(split_time(text).date, line_number)
        if len(dates) > MAX_DATES:
            raise Refused(
                f"its {column} column holds over {MAX_DATES:,} different dates, such as {text} on line "
                f"{line_number}; write times as 2025-12-31 23:59:59"
            )
    return dates


def date_readings(text: str) -> dict[str, str]:
    """The text as an ISO date, for each order (day-first, month-first) in which it parses."""
    text = re.sub(r"(?<=\d)(st|nd|rd|th)\b|,", "", text)
    clear = ("%Y%m%d",) if len(text) == 8 and text.isdigit() else CLEAR_DATES
    readings = {}
    for order, formats in ORDERED_DATES.items():
        for each in (*clear, *formats):
            with suppress(ValueError):
                readings[order] = datetime.strptime(text, each).date().isoformat()
                break
    return readings


def amount_readings(text: str) -> dict[str, str]:
    """The text as a plain number, for each decimal mark with which it parses."""
    amount = split_amount(text)
    matches = {mark: pattern.fullmatch(amount.digits) for mark, pattern in NUMBERS.items()}
    return {
        mark: f"{'-' * amount.is_negative}0{re.sub('[^0-9]', '', match[1])}.{match[2] or 0}{match[3] or ''}"
        for mark, match in matches.items()
        if match and (match[1] or match[2])
    }


@dataclass(frozen=True)
class Convention:
    """A way of writing a column that differs between countries."""

    column: str
    readings: Callable[[str], dict[str, str]]
    question: str
    remedy: str

    def settle(self, first_lines: Mapping[str, int], default: str | None) -> dict[str, str]:
        """Parses the column's values consistently. `first_lines` maps each distinct text to its first line number."""
        readings = {text: found for text in first_lines if (found := self.readings(text))}
        evidence: dict[str, str] = {}
        for text, found in readings.items():
            if len(found) == 1:
                evidence.setdefault(next(iter(found)), text)
        chosen = next(iter(evidence), default)
        ambiguous = next((text for text, found in readings.items() if len(set(found.values())) > 1), None)
        if ambiguous and (len(evidence) > 1 or chosen is None):
            problem = f"on line {first_lines[ambiguous]}, the {self.column} {ambiguous} does not show {self.question}"
            if not evidence:
                raise Refused(f"{problem}, and no other line does; {self.remedy}")
            both = " and ".join(f"{text} on line {first_lines[text]}" for text in evidence.values())
            raise Refused(f"{problem}, and {both} disagree; write the whole column one way")
        return {text: found.get(chosen or "") or next(iter(found.values())) for text, found in readings.items()}


DATE_ORDER = Convention(
    "date",
    date_readings,
    "whether day or month comes first",
    "write dates as 2025-12-31, or set `donations_date_order` under [analysis]",
)
DECIMAL_MARK = Convention(
    "amount",
    amount_readings,
    "whether its mark is for decimals or thousands",
    "write amounts with two decimals, or set `donations_decimal_mark` under [analysis]",
)
RATE_MARK = replace(
    DECIMAL_MARK,
    column="rate",
    remedy="write rates with four decimals, or set `donations_decimal_mark` under [analysis]",
)
