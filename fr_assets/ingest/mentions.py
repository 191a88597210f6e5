"""Finding ids in free text, such as a rejected line, when only their lengths and a test for them are known.

The shorter an id, the more its surroundings must show that it is one, so that forgetting `5` leaves other fives alone.
"""

import re
from collections.abc import Callable, Collection, Iterator
from urllib.parse import unquote

# From these lengths on, an id counts as a whole field of a line, and as a word anywhere. With its label it always does.
FIELD_LENGTH = 3
WORD_LENGTH = 5
# One character as a URL, a URL within a URL, or JSON writes it.
ESCAPE = re.compile(
    r"%(?:25)*(?:[0-7][0-9a-f]|[c-f][0-9a-f](?:%(?:25)*[89ab][0-9a-f])+)"
    r"|\\+ud[89ab][0-9a-f]{2}\\+ud[c-f][0-9a-f]{2}|\\+u[0-9a-f]{4}|\\+[tnr/\"]",
    re.IGNORECASE,
)


class Mentions:
    def __init__(
        self, label: str, lengths: Collection[int], is_id: Callable[[str], bool], only_labelled: bool = False
    ) -> None:
        """`label` is the name of the ids' column."""
        self._is_id = is_id
        patterns = (each for length in lengths for each in _patterns(label, length, only_labelled))
        self._patterns = list(map(re.compile, patterns))

    def find(self, text: str) -> Iterator[tuple[int, int, str]]:
        """Where each id starts and ends in the text, and the id."""
        yield from self._find_plain(text)
        if ESCAPE.search(text) and (found := list(self._find_plain(ESCAPE.sub(_unescape, text)))):
            starts = [each.start() for each in re.finditer(f"(?is){ESCAPE.pattern}|.", text)] + [len(text)]
            yield from ((starts[start], starts[end], value) for start, end, value in found)

    def replace(self, text: str, replacement: Callable[[str], str]) -> str:
        parts, done = [], 0
        for start, end, value in sorted(self.find(text), key=lambda each: (each[0], -each[1])):
            if start >= done:
                parts += [text[done:start], replacement(value)]
                done = end
        return "".join([*parts, text[done:]])

    def _find_plain(self, text: str) -> Iterator[tuple[int, int, str]]:
        for pattern in self._patterns:
            for match in pattern.finditer(text):
                # In a URL, + stands for a space.
                for value in filter(self._is_id, {match[1], match[1].replace("+", " ")}):
                    yield *match.span(1), value


def _patterns(label: str, length: int, only_labelled: bool) -> Iterator[str]:
    """Each has a possible id as its group, within a look ahead so that those may overlap."""
    value = f"(.{{{length}}})"
    name = "[-_ ]?".join(map(re.escape, label.split("_")))
    yield rf"""(?i){name}[\s"':=\[]{{0,16}}(?={value}(?![\w@]|[-.]\w))"""
    if only_labelled:
        return
    if length >= WORD_LENGTH:
        yield rf"(?<![^\W_])(?={value}(?![^\W_]))"
    elif length >= FIELD_LENGTH:
        yield rf"""(?:^(?!.{{{length}}}$)|[,;|\t"'=]) *(?={value} *(?:[,;|\t\r\n"'&}}]|$))"""


def _unescape(match: re.Match[str]) -> str:
    """Always one character, so that positions can be traced back."""
    if match[0].startswith("%"):
        return unquote(re.sub("%(?:25)+(?=..)", "%", match[0]))[0]
    if units := re.findall("(?i)u(....)", match[0]):
        return bytes.fromhex("".join(units)).decode("utf-16-be", errors="replace")[0]
    return match[0][-1] if match[0][-1] in '/"' else "\t"
