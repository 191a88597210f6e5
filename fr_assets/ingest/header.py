"""Finding the header line of delimited text, and with it the separator. A title may come before the header."""

import csv
import re
from collections.abc import Callable, Sequence

SEPARATORS = "\t,;|"
HEADER_WITHIN_LINES = 50
# The first cell of a row of totals.
TOTALS = re.compile(r"(grand |sub)?(totals?|sum):?", re.IGNORECASE)


def plain_name(heading: str) -> str:
    """`Time Zone`, `time-zone` and `TIME_ZONE` are all `time_zone`."""
    return re.sub(r"[\W_]+", "_", heading.lower()).strip("_")


def split_line(line: str, separator: str) -> list[str] | None:
    """Splits one line at a time, so that an unclosed quote cannot swallow the next line."""
    if '"' not in line:
        return line.split(separator)
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return None


def likeliest_header(
    lines: Sequence[str], wanted: Sequence[str], name_of: Callable[[str], str]
) -> tuple[int, str, list[str]]:
    """The index, separator and cells of the first line that names the most of the wanted columns."""
    candidates = (
        (index, separator, split_line(line, separator) or [])
        for index, line in enumerate(lines[:HEADER_WITHIN_LINES] or [""])
        for separator in SEPARATORS
    )
    return max(candidates, key=lambda each: len({*map(name_of, each[2])} & {*wanted}))
