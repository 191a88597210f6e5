"""String functions that depend on a literal, or that SQL cannot do."""

import re
import sys
import unicodedata
from collections.abc import Callable
from typing import Literal

from fr_assets.pipelines.backtrack.trino.calls import Calls
from fr_assets.pipelines.backtrack.trino.values import Value, literal

SURROGATES = range(0xD800, 0xE000)
# For the letters from A to Z.
SOUNDEX_CODES = "01230120022455012623010202"


class UnsupportedError(ValueError):
    """A pattern or a format that may be valid in Trino. As a literal it fails the task, even within TRY."""


def sql_or_python(name: str) -> Callable[..., str]:
    """A builder that takes "NAME in SQL", and "NAME in Python" for the rows where that gives NULL."""

    def build(calls: Calls, *arguments: Value) -> str:
        known = " AND ".join(f"{each} IS NOT NULL" for each in arguments)
        quick, slow = (calls(f"{name} in {language}", *arguments) for language in ("SQL", "Python"))
        return f"coalesce({quick}, CASE WHEN {known} THEN {slow} END)"

    return build


def _native(name: str) -> Callable[..., str | None]:
    """A builder for DuckDB's own function, which agrees unless a literal after the text is empty or below 1."""

    def build(_calls: Calls, text: Value, *others: Value) -> str | None:
        literals = [each.constant for each in others]
        agrees = all(each > 0 if isinstance(each, int) else each for each in literals)
        return f"{name}({', '.join(map(str, [text, *others]))})" if agrees else None

    return build


native_substr, native_lpad, native_rpad, native_split = map(_native, ("substr", "lpad", "rpad", "string_split"))
nth_position, levenshtein_distance = map(sql_or_python, ("strpos", "levenshtein_distance"))


def native_replace(_calls: Calls, text: Value, old: Value, new: Value) -> str | None:
    return f"replace({text}, {old}, {new})" if old.constant else None


def joined_literals(_calls: Calls, *parts: Value) -> Value:
    return literal("".join(str(each.constant) for each in parts))


def literal_character(_calls: Calls, code: Value) -> Value | None:
    number = int(str(code.constant))
    return literal(chr(number)) if 0 <= number <= sys.maxunicode and number not in SURROGATES else None


def like_with_escape(calls: Calls, text: Value, pattern: Value, escape: Value) -> str:
    return rf"{text} LIKE {calls('escaped by backslash', pattern, escape)} ESCAPE '\'"


def escaped_by_backslash(pattern: str, escape: str) -> str:
    """DuckDB takes only an ASCII escape character, and allows it before anything."""
    if len(escape) != 1:
        raise ValueError("Escape string must be a single character")

    def rewritten(found: re.Match[str]) -> str:
        if found[1] not in (None, "%", "_", escape):
            raise ValueError("Escape character must be followed by '%', '_' or the escape character itself")
        return "\\" + found[0][-1]

    return re.sub(rf"(?s){re.escape(escape)}(.?)|\\", rewritten, pattern)


def find_nth(text: str, part: str, n: int) -> int:
    if n == 0:
        raise ValueError("The instance of strpos must be a positive or negative number")
    starts = [found.start() + 1 for found in re.finditer(f"(?={re.escape(part)})", text)]
    return 1 if not part else 0 if abs(n) > len(starts) else starts[n - (n > 0)]


def count_edits(one: str, other: str) -> int:
    row = list(range(len(other) + 1))
    for done, letter in enumerate(one, 1):
        above, row = row, [done]
        for place, another in enumerate(other):
            row.append(min(row[-1] + 1, above[place + 1] + 1, above[place] + (letter != another)))
    return row[-1]


def luhn_check(digits: str) -> bool:
    if not re.fullmatch("[0-9]*", digits):
        raise ValueError("The input of luhn_check contains a character that is not a digit")
    weighted = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(digits)))
    return bool(digits) and sum(each // 10 + each % 10 for each in weighted) % 10 == 0


def soundex(text: str) -> str:
    letters = "".join(filter(str.isalpha, text)).upper()
    result, last = letters[:1], ""
    for place, letter in enumerate(letters):
        if len(result) == 4:
            break
        if not letter.isascii():
            raise ValueError(f"soundex takes only the letters A to Z, not {letter}")
        if place and letter in "HW":
            continue
        code = SOUNDEX_CODES[ord(letter) - ord("A")]
        if place and code not in ("0", last):
            result += code
        last = code
    return result and result.ljust(4, "0")


def normalize(text: str, form: Literal["NFC", "NFD", "NFKC", "NFKD"]) -> str:
    return unicodedata.normalize(form, text)
