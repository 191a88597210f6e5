"""Finding the header of delimited text, which shows the separator and may follow a title."""

import csv
from collections.abc import Callable, Sequence

SEPARATORS = "\t,;|"
HEADER_WITHIN_LINES = 50


def split_line(line: str, separator: str) -> list[str] | None:
    """The line is read alone, so that a quote that is not closed cannot swallow the next."""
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
