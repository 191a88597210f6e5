"""Rewrites a regular expression of Trino's (Java's syntax, as the Joni library reads it) for RE2 and for Python."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Flag, auto
from functools import lru_cache

from fr_assets.pipelines.backtrack.trino.functions import character_sets as sets
from fr_assets.pipelines.backtrack.trino.functions.strings import SURROGATES, UnsupportedError

MAX_REPEATS_IN_RE2 = 1000
CONTROLS = {"a": "\a", "b": "\b", "e": "\x1b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}
QUANTIFIER = r"(?:[*+?]|\{(?P<least>\d+)(?:,(?P<most>\d*))?\})(?P<manner>[?+]?)"


class Differs(Flag):
    """On which text RE2 would match otherwise than Trino."""

    NEVER = 0
    # Java's `$` also matches before it.
    WITH_FINAL_NEWLINE = auto()
    # Joni's `\b` knows the letters of all scripts.
    BEYOND_ASCII = auto()
    ALWAYS = auto()


@dataclass(frozen=True)
class Piece:
    re2: str
    python: str
    can_be_empty: bool = False
    # The product of nested counts, as in (a{5}){3}.
    repeats: int = 1

    def within(self, before: str, after: str = ")") -> "Piece":
        return replace(self, re2=before + self.re2 + after, python=before + self.python + after)


def _joined(pieces: Sequence[Piece], separator: str = "") -> Piece:
    return Piece(
        separator.join(each.re2 for each in pieces),
        separator.join(each.python for each in pieces),
        (any if separator else all)(each.can_be_empty for each in pieces),
        max((each.repeats for each in pieces), default=1),
    )


def _plain(text: str) -> Piece:
    return Piece(text, text)


class Pattern:
    """Raises ValueError if the text is not a valid pattern."""

    def __init__(self, text: str) -> None:
        self._text, self._place = text, 0
        self.differs = Differs.NEVER
        self.has_anchor = False
        # For each group, where 0 is the whole match.
        self.can_be_empty = [False]
        self.names: dict[str, int] = {}
        whole = _joined(self._alternatives(set()), "|")
        if self._take(r"\)"):
            raise self._invalid("a ) closes nothing")
        self.can_be_empty[0], self.re2 = whole.can_be_empty, whole.re2
        try:
            self.python = re.compile(whole.python)
        except (re.error, OverflowError) as error:
            cause = str(error).partition(" at position")[0]
            raise UnsupportedError(f"the regular expression {text} is not supported: {cause}") from None

    def _invalid(self, cause: str) -> ValueError:
        return ValueError(f"the regular expression {self._text} is not valid: {cause}")

    def _unsupported(self, part: str) -> ValueError:
        return UnsupportedError(f"{part} in a regular expression is not supported")

    def _peek(self, expected: str) -> re.Match[str] | None:
        return re.compile(expected, re.DOTALL | re.ASCII).match(self._text, self._place)

    def _take(self, expected: str) -> re.Match[str] | None:
        if found := self._peek(expected):
            self._place = found.end()
        return found

    def _alternatives(self, flags: set[str]) -> list[Piece]:
        branches: list[list[Piece]] = [[]]
        while not self._peek(r"\)|\Z"):
            if ("x" in flags and self._take(r"\s+|#[^\n]*")) or self._take(r"\(\?#[^)]*\)"):
                continue
            if self._take(r"\|"):
                branches.append([])
            elif found := self._take(r"\\Q(.*?)(?:\\E|\Z)"):
                branches[-1] += [_plain(sets.escaped(each)) for each in found[1]]
            elif found := self._take(QUANTIFIER):
                if not branches[-1]:
                    raise self._invalid(f"{found[0]} has nothing to repeat")
                branches[-1][-1] = self._repeated(branches[-1][-1], found)
            else:
                branches[-1].append(self._group(flags) or self._anchor(flags) or self._characters(flags))
        return [_joined(each) for each in branches]

    def _repeated(self, piece: Piece, quantifier: re.Match[str]) -> Piece:
        sign = quantifier[0][0]
        repeats = piece.repeats * int(quantifier["most"] or quantifier["least"] or 1)
        # RE2 leaves a loop sooner, if a turn of it matches nothing.
        if quantifier["manner"] == "+" or repeats > MAX_REPEATS_IN_RE2 or (piece.can_be_empty and sign != "?"):
            self.differs |= Differs.ALWAYS
        optional = sign in "*?" or int(quantifier["least"] or 1) == 0
        piece = piece.within("(?:", f"){quantifier[0]}")
        return replace(piece, can_be_empty=piece.can_be_empty or optional, repeats=repeats)

    def _group(self, flags: set[str]) -> Piece | None:
        if found := self._take(r"\(\?(?=[-imsx])([imsx]*)(?:-([imsx]*))?([:)])"):
            inner = (flags | set(found[1])) - set(found[2] or "")
            # Flags without a colon reach to the end of the group around them, and take in its alternatives.
            branches = self._closed(inner) if found[3] == ":" else self._alternatives(inner)
            return _joined(branches, "|").within("(?i:" if "i" in inner else "(?-i:")
        if self._take(r"\(\?:"):
            return _joined(self._closed(flags), "|").within("(?:")
        if found := self._take(r"\(\?(?:>|<?[=!])"):
            self.differs |= Differs.ALWAYS
            branches = self._closed(flags)
            if "<" not in found[0]:
                return replace(_joined(branches, "|").within(found[0]), can_be_empty=True)
            # Python looks behind by one length at a time.
            each_alone = _joined([each.within(found[0]) for each in branches], "|" if "=" in found[0] else "")
            return replace(each_alone.within("(?:"), can_be_empty=True)
        if found := self._take(r"\((?:\?<([^\d>][^>]*)>|(?!\?))"):
            number = len(self.can_be_empty)
            self.can_be_empty.append(True)
            if found[1] in self.names:
                raise self._unsupported(f"a second group called {found[1]}")
            if found[1]:
                self.names[found[1]] = number
            piece = _joined(self._closed(flags), "|").within("(")
            self.can_be_empty[number] = piece.can_be_empty
            return piece
        if found := self._take(r"\(\?.?"):
            raise self._unsupported(found[0])
        return None

    def _closed(self, flags: set[str]) -> list[Piece]:
        branches = self._alternatives(flags)
        if not self._take(r"\)"):
            raise self._invalid("a ( is not closed")
        return branches

    def _anchor(self, flags: set[str]) -> Piece | None:
        if not (found := self._take(r"[$^]|\\[AZzbBG]")):
            return None
        self.has_anchor = True
        match found[0]:
            case "^" if "m" in flags:
                re2, python, differs = "(?m:^)", r"(?:\A|(?<=\n)(?!\Z))", Differs.WITH_FINAL_NEWLINE
            case "$" if "m" in flags:
                re2, python, differs = "(?m:$)", "(?m:$)", Differs.NEVER
            case "^" | r"\A":
                re2, python, differs = "^", "^", Differs.NEVER
            case "$" | r"\Z":
                re2, python, differs = "$", "$", Differs.WITH_FINAL_NEWLINE
            case r"\z":
                re2, python, differs = "$", r"\Z", Differs.NEVER
            case r"\b" | r"\B":
                word = sets.written(sets.named("word") or 0)
                after_word, otherwise = "!=" if found[0] == r"\b" else "=!"
                python = f"(?-i:(?<={word})(?{after_word}{word})|(?<!{word})(?{otherwise}{word}))"
                re2, differs = found[0], Differs.BEYOND_ASCII
            case _:
                raise self._unsupported(found[0])
        self.differs |= differs
        return Piece(re2, python, can_be_empty=True)

    def _characters(self, flags: set[str]) -> Piece:
        if self._take(r"\."):
            return _plain("(?s:.)" if "s" in flags else ".")
        found = self._peek(r"\\([1-9]\d*)|\\k<([^>]*)>")
        # A number above 9 that no group has is a character's, in octal.
        if found and (not found[1] or int(found[1]) < max(len(self.can_be_empty), 10)):
            if not found[1] and found[2] not in self.names:
                raise self._invalid(f"no group is called {found[2]}")
            self._place, self.differs = found.end(), self.differs | Differs.ALWAYS
            return Piece("", rf"(?:\{found[1] or self.names[found[2]]})", can_be_empty=True)
        # Only a class in brackets can ignore case.
        opening = "(?:" if self._peek(r"\[") else "(?-i:"
        if (members := self._set()) is None:
            return _plain(sets.escaped(self._character()))
        return _plain(sets.written(members)).within(opening)

    def _set(self) -> int | None:
        if found := self._take(r"\[(\^?)"):
            members = self._class()
            return sets.others(members) if found[1] else members
        if found := self._take(r"\\([dswDSW])"):
            members = sets.SHORTHANDS[found[1].lower()]
            return sets.others(members) if found[1].isupper() else members
        if found := self._take(r"\\([pP])(\{[^}]*\}|.)"):
            return self._named(found[0], found[2].strip("{}"), negated=found[1] == "P")
        return None

    def _named(self, written: str, name: str, negated: bool) -> int:
        if not name.isidentifier() or (members := sets.named(name)) is None:
            raise self._unsupported(written)
        return sets.others(members) if negated else members

    def _class(self) -> int:
        r"""From after the opening bracket. Joni's ways with a hyphen are kept, though they are not Java's.

        In `[a-z-_]` it is dropped. In `[\w-.]` it makes a range that starts at the last single character, or at NUL.
        """
        common, members, start = sets.EVERYTHING, 0, self._place
        last, after = "\0", "nothing"
        while self._place == start or not self._take(r"\]"):
            if self._take("&&"):
                common, members, after = common & members, 0, "nothing"
            elif after != "nothing" and self._take(r"-(?!\]|&&)"):
                if self._peek(r"\\[dswDSW]"):
                    raise self._invalid("a hyphen that makes no range must come last in its class")
                if after == "member":
                    first, last = last, self._character()
                    if last < first:
                        raise self._invalid("a range in it is empty")
                    members, after = members | sets.between(first, last), "range"
            elif found := self._take(r"\[:(\^?)([a-z]+):\]"):
                members, after = members | self._named(found[0], found[2], negated=bool(found[1])), "member"
            elif self._peek(r"\["):
                members |= self._set() or 0
            elif (inner := self._set()) is not None:
                members, after = members | inner, "member"
            else:
                last = self._character()
                members, after = members | sets.of(last), "member"
        return common & members

    def _character(self) -> str:
        if found := self._take(r"\\(?:u([\dA-Fa-f]{4})|x\{([\dA-Fa-f]{1,6})\}|x([\dA-Fa-f]{1,2})|([0-7]{1,3}))"):
            code = int(found[4], 8) if found[4] else int(found[1] or found[2] or found[3], 16)
            # Joni takes the short forms as bytes of UTF-8.
            if (code > 127 and (found[3] or found[4])) or code in SURROGATES:
                raise self._unsupported(found[0])
            return chr(code)
        if found := self._take(r"\\c([A-Za-z])"):
            return chr(ord(found[1]) % 32)
        if found := self._take(r"\\[cpPux]"):
            raise self._unsupported(found[0])
        if found := self._take(r"\\(.)|[^\\]"):
            return CONTROLS.get(found[1], found[0][-1])
        raise self._invalid("it ends too soon")


read_pattern = lru_cache(maxsize=1024)(Pattern)
