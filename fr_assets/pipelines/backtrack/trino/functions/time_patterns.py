"""Reads the patterns of dates and times. MySQL's and Teradata's become the fields of Joda's, as they do in Trino."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache


@dataclass(frozen=True)
class Field:
    # As in Joda's patterns.
    letter: str
    # How often the letter is repeated, which is the least number of digits written.
    count: int
    # The most digits that are read, or 0 for a name.
    digits: int = 2
    # For a year of two digits, the first of the hundred years, if the pattern fixes it.
    century_start: int | None = None

    @property
    def is_short_year(self) -> bool:
        return self.letter in "xyY" and self.count == 2


# A field, or text that stands for itself.
Piece = Field | str

JODA_RUN = re.compile(r"([A-Za-z])\1*|(?:'[^']*'?|[^A-Za-z'])+")
JODA_DIGITS = {**dict.fromkeys("MdhHkKmsw", 2), "D": 3, "e": 1, "C": 1, "S": 1, **dict.fromkeys("xyY", 9)}
JODA_NAMES = "GEazZ"
YEAR, SHORT_YEAR = Field("y", 4, 4), Field("y", 2, century_start=1970)
MYSQL_AS_JODA = {
    **{"a": "EEE", "W": "EEEE", "b": "MMM", "M": "MMMM", "c": "M", "m": "MM", "e": "d", "d": "dd", "j": "DDD"},
    **{"k": "H", "H": "HH", "l": "h", "h": "hh", "I": "hh", "i": "mm", "S": "ss", "s": "ss", "p": "a", "v": "ww"},
    **{"r": "hh:mm:ss a", "T": "HH:mm:ss"},
}
MYSQL_FIELDS = {"Y": YEAR, "y": SHORT_YEAR, "x": Field("x", 4, 4), "f": Field("S", 6, 9)}
MYSQL_UNSUPPORTED = "DUuVwX"
TERADATA_FIELDS = {
    "yyyy": YEAR,
    "yy": SHORT_YEAR,
    **{word: Field(letter, 2) for word, letter in zip(("mm", "dd", "hh24", "hh", "mi", "ss"), "MdHKms", strict=True)},
}


@lru_cache(maxsize=256)
def pieces_of(pattern: str, dialect: str) -> tuple[Piece, ...]:
    if not (pieces := tuple({"joda": _joda, "mysql": _mysql, "teradata": _teradata}[dialect](pattern))):
        raise ValueError("the pattern of a date or time must not be empty")
    return pieces


def _joda(pattern: str) -> Iterator[Piece]:
    runs = list(JODA_RUN.finditer(pattern))
    for run, following in zip(runs, [*runs[1:], None], strict=False):
        letter, count = run[1], len(run[0])
        if not letter:
            yield re.sub("'('?)", r"\1", run[0])
        elif _is_name(run):
            yield Field(letter, count, 0)
        elif letter not in JODA_DIGITS:
            raise ValueError(f"the pattern '{pattern}' has an unknown letter, {letter}: put text in single quotes")
        elif letter in "xyY" and following and following[1] and not _is_name(following):
            # Nothing else shows where the year ends.
            yield Field(letter, count, count)
        else:
            yield Field(letter, count, max(count, JODA_DIGITS[letter]))


def _is_name(run: re.Match[str]) -> bool:
    return run[1] in JODA_NAMES or run[0].startswith("MMM")


def _mysql(pattern: str) -> Iterator[Piece]:
    for letter, text in re.findall(r"(?s)%(.)|([^%]+)", pattern):
        if letter in MYSQL_AS_JODA:
            yield from _joda(MYSQL_AS_JODA[letter])
        elif letter and letter in MYSQL_UNSUPPORTED:
            raise ValueError(f"Trino does not support %{letter} in the pattern of a date or time")
        else:
            yield MYSQL_FIELDS.get(letter, letter or text)


def _teradata(pattern: str) -> Iterator[Piece]:
    for word in re.findall(f"(?s){'|'.join(TERADATA_FIELDS)}|.", pattern):
        if word not in TERADATA_FIELDS and word not in " \r\n\t-/,.;:":
            raise ValueError(f"the pattern '{pattern}' may have only {', '.join(TERADATA_FIELDS)} and punctuation")
        yield TERADATA_FIELDS.get(word, word)
