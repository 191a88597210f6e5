"""The sets of characters in a regular expression. A set is an integer with a bit for each code point."""

import re
import sys
from functools import cache
from itertools import chain

import duckdb

from fr_assets.pipelines.backtrack.trino.functions.strings import SURROGATES

# Joni's POSIX names go by Unicode. Here they are as RE2 writes them.
ALPHABETIC = r"\pL\p{Nl}\p{Mc}\x{24B6}-\x{24E9}"
NAMED = {
    "alpha": ALPHABETIC,
    "alnum": rf"{ALPHABETIC}\p{{Nd}}",
    "ascii": r"\x00-\x7F",
    "blank": r"\t\p{Zs}",
    "cntrl": r"\p{Cc}",
    "digit": r"\p{Nd}",
    "graph": r"\pL\pM\pN\pP\pS\p{Cf}\p{Co}",
    "lower": r"\p{Ll}ªº\x{2170}-\x{217F}\x{24D0}-\x{24E9}",
    "print": r"\pL\pM\pN\pP\pS\p{Cf}\p{Co}\p{Zs}",
    "punct": r"\pP",
    "space": r"\t-\r\x85\pZ",
    "upper": r"\p{Lu}\x{2160}-\x{216F}\x{24B6}-\x{24CF}",
    "word": rf"{ALPHABETIC}\pM\p{{Nd}}\p{{Pc}}²³¹¼½¾",
    "xdigit": "0-9A-Fa-f",
}


def between(first: str, last: str) -> int:
    return (1 << (ord(last) + 1)) - (1 << ord(first))


def of(characters: str) -> int:
    return sum(1 << ord(each) for each in characters)


EVERYTHING = between("\0", chr(sys.maxunicode)) - between(chr(SURROGATES[0]), chr(SURROGATES[-1]))
# These stay within ASCII.
SHORTHANDS = {
    "d": between("0", "9"),
    "s": of(" \t\n\v\f\r"),
    "w": between("0", "9") | between("A", "Z") | between("a", "z") | of("_"),
}


def others(members: int) -> int:
    return EVERYTHING & ~members


@cache
def _all_characters() -> str:
    return "".join(map(chr, chain(range(SURROGATES.start), range(SURROGATES.stop, sys.maxunicode + 1))))


@cache
def named(name: str) -> int | None:
    """A POSIX class, a Unicode category or a script. Python knows no scripts, so RE2 is asked for the members."""
    inside = NAMED.get(name.lower(), rf"\p{{{name.title()}}}")
    try:
        with duckdb.connect() as connection:
            runs = connection.execute("SELECT unnest(regexp_extract_all(?, ?))", [_all_characters(), f"[{inside}]+"])
            return sum(between(run[0], run[-1]) for (run,) in runs.fetchall())
    except duckdb.InvalidInputException:
        return None


def escaped(character: str) -> str:
    """As both RE2 and Python take it literally, within a class or outside."""
    return character if character.isalnum() or not character.isascii() else rf"\x{ord(character):02x}"


def written(members: int) -> str:
    """As a class. One that was negated stays so, or ignoring case would bring back what it leaves out."""
    members &= EVERYTHING
    if members in (0, EVERYTHING):
        return r"[\s\S]" if members else r"[^\s\S]"
    negated = members >> sys.maxunicode
    runs = re.finditer("1+", f"{others(members) if negated else members:b}"[::-1])
    return f"[{'^' * negated}{''.join(f'{escaped(chr(run.start()))}-{escaped(chr(run.end() - 1))}' for run in runs)}]"
