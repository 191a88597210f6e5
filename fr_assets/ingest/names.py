"""What a file's name alone says about whose it is."""

import re
from collections.abc import Callable, Sequence

from fr_assets.ingest.raw_file import Refused
from fr_assets.ingest.source import NameFacts, Source

# What rsync, editors and browsers call a file until it is complete, and what file managers leave behind.
TEMPORARY_NAME = re.compile(
    r"(\.|~\$).*|Thumbs\.db|desktop\.ini|.*(~|\.(tmp|temp|part|partial|filepart|crdownload|swp))"
)
# A web server keeps these beside its access logs.
ERROR_LOG = re.compile(r"(?i)(.*[._-])?errors?[._-]log([._-].*)?")

NameReader = Callable[[Source, str], NameFacts | None]
# Every source is asked each of these before any is asked the next.
BY_OWN_PATTERN: tuple[NameReader, ...] = (Source.read_name, Source.refuse_near_miss)


def name_readers_for(filename: str) -> tuple[NameReader, ...]:
    return BY_OWN_PATTERN if ERROR_LOG.fullmatch(filename) else (*BY_OWN_PATTERN, Source.read_unwanted_name)


def is_passed_over(filename: str) -> bool:
    """True if it is no problem that no source takes the file."""
    return bool(TEMPORARY_NAME.fullmatch(filename) or ERROR_LOG.fullmatch(filename))


def may_be_rotated_log(filename: str, sources: Sequence[Source]) -> bool:
    """True if the file's first lines are worth a look."""
    return not is_passed_over(filename) and not _first_to_answer(filename, sources, BY_OWN_PATTERN)[0]


def source_meant_for(filename: str, sources: Sequence[Source]) -> tuple[Source | None, NameFacts]:
    """Also for a name that is refused, or that is a usual one of rotated logs."""
    usual = (each for each in sources if each.is_rotated and each.has_usual_name(filename))
    source, facts = _first_to_answer(filename, sources, name_readers_for(filename))
    return source or next(usual, None), facts


def _first_to_answer(
    filename: str, sources: Sequence[Source], readers: Sequence[NameReader]
) -> tuple[Source | None, NameFacts]:
    for ask in readers:
        for source in sources:
            try:
                if facts := ask(source, filename):
                    return source, facts
            except Refused:
                return source, NameFacts()
    return None, NameFacts()
