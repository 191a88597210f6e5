"""Parsing dates and amounts as spreadsheets write them. An ambiguous value is resolved by the rest of its column."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from fr_assets.ingest.raw_file import Refused

# The time of day at the end of a date, with or without a zone.
CLOCK = re.compile(
    r"(?:T|,? (?:at )?)(\d{1,2})(:\d\d(?::\d\d(?:[.,]\d+)?)?) ?(?:([AP])\.?M\.?)? ?"
    r"(?:UTC|GMT|Z)?([+-]\d\d(?::?\d\d)?)?$",
    re.IGNORECASE | re.ASCII,
)
MEDIAWIKI_TIME = re.compile(r"(\d{8})(\d\d)(\d\d)(\d\d)", re.ASCII)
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
CURRENCY = re.compile(r"[A-Z]{0,2}[$€£¥]|[A-Z]{3}")
NUMBERS = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}(?:[, '’]\d{3})+)(?:\.(\d+))?([eE][+-]?\d\d?)?", re.ASCII),  # noqa: RUF001
    ",": re.compile(r"(\d*|[1-9]\d{0,2}(?:[. '’]\d{3})+)(?:,(\d+))?([eE][+-]?\d\d?)?", re.ASCII),  # noqa: RUF001
}


def split_time(text: str) -> tuple[str, str]:
    """The date as it was spelled, and the time of day as ISO 8601."""
    if clock := CLOCK.search(text):
        hour = int(clock[1])
        if clock[3] and hour <= 12:
            hour = hour % 12 + (12 if clock[3] in "Pp" else 0)
        rest = clock[2].replace(",", ".") if len(clock[2]) > 3 else f"{clock[2]}:00"
        return text[: clock.start()], f"{hour:02}{rest}{clock[4] or 'Z'}"
    if digits := MEDIAWIKI_TIME.fullmatch(text):
        return digits[1], f"{digits[2]}:{digits[3]}:{digits[4]}Z"
    if SERIAL.fullmatch(text):
        moment = SERIAL_ZERO + timedelta(seconds=round(float(text.replace(",", ".")) * 86400))
        return f"{moment:%Y-%m-%d}", f"{moment:%H:%M:%S}Z"
    return text, "00:00:00Z"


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
    bare = CURRENCY.sub("", text, count=1).strip().removeprefix("+")
    matches = {mark: pattern.fullmatch(bare) for mark, pattern in NUMBERS.items()}
    return {
        mark: f"0{re.sub('[^0-9]', '', match[1])}.{match[2] or 0}{match[3] or ''}"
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
