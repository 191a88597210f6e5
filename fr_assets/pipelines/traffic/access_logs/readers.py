"""The three formats of access logs: how each is recognised, and where its lines end."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import pairwise
from typing import ClassVar

import pyarrow as pa

from fr_assets.ingest.json_lines import JsonLines
from fr_assets.ingest.lines import LINES, RotatedLines
from fr_assets.ingest.raw_file import RawFile, Refused

MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()
QUOTED = r'"(?:[^"\\]|\\.)*+"'
# A host or an address, or several addresses as in X-Forwarded-For.
HOPS = r"[^\s\",]++(?:, ?[^\s\",]++)*+"
COMMON_START = rf"(?:{HOPS} )?{HOPS} (?:- .{{1,500}}?|[^\s\"]+ [^\s\"]+) "
COMMON_LINE = re.compile(
    rf"{COMMON_START}\[(?:(?P<day>\d\d)/(?P<month>{'|'.join(MONTHS)})/(?P<year>\d{{4}}):|(?P<iso>\d{{4}}-\d\d-\d\d)T)"
    rf"[^\]]{{8,30}}\] {QUOTED} (?:\d{{3}}|-) (?:\d+|-)(?:(?P<more> {QUOTED} {QUOTED})| |$)"
)
# By the names in a `#Fields` line, in the order in which the SQL takes them.
CLOUDFRONT_FIELDS = (
    *("date", "time", "cs-method", "cs-uri-stem", "sc-status"),
    *("cs-uri-query", "sc-bytes", "c-ip", "x-forwarded-for", "cs(referer)", "cs(user-agent)"),
    *("x-host-header", "cs(host)", "sc-content-type"),
)
NEEDED_FIELDS = CLOUDFRONT_FIELDS[:5]


@dataclass(frozen=True)
class CommonLines(RotatedLines):
    expected: ClassVar[str] = (
        "the common or combined format of nginx, Apache or varnishncsa, as in "
        '192.0.2.1 - - [02/Dec/2025:14:00:00 +0100] "GET / HTTP/1.1" 200 512 "-" "Firefox"'
    )

    def first_record(self, lines: Sequence[str]) -> tuple[int, str] | None:
        for index, line in enumerate(lines):
            if match := COMMON_LINE.match(line):
                iso, month = match["iso"], match["month"]
                day = iso.replace("-", "") if iso else f"{match['year']}{MONTHS.index(month) + 1:02}{match['day']}"
                return index, day
        return None

    def looks_cut(self, line: str) -> bool:
        """A line of the common format may always be the start of a longer one."""
        match = COMMON_LINE.match(line)
        return not match or not match["more"] or '"' in re.sub(QUOTED, "", line[match.end() :])


@dataclass(frozen=True)
class CaddyLines(RotatedLines, JsonLines):
    expected: ClassVar[str] = "Caddy's JSON"

    def first_record(self, lines: Sequence[str]) -> tuple[int, str] | None:
        for index, line in enumerate(lines):
            with suppress(ValueError, TypeError, KeyError, OverflowError, OSError, RecursionError):
                record = json.loads(line)
                if record["request"]["uri"] is not None and record["status"] is not None:
                    return index, _day_of(record["ts"])
        return None


def _day_of(time: float | str) -> str:
    if isinstance(time, str):
        return re.sub(r"[^0-9]", "", time)[:8]
    # It may count seconds, or thousandths of them, and so on.
    seconds = next((time / 1000**n for n in range(4) if time / 1000**n < 1e10), 0)
    return f"{datetime.fromtimestamp(seconds, UTC):%Y%m%d}"


@dataclass(frozen=True)
class CloudFrontLines(RotatedLines):
    """Gives each line the `positions` of `CLOUDFRONT_FIELDS`, from 1, and the `field_count`, by its heading."""

    expected: ClassVar[str] = "CloudFront's standard log with its #Fields line"
    schema: ClassVar[pa.Schema] = pa.schema(
        [*LINES, pa.field("positions", pa.list_(pa.int32())), pa.field("field_count", pa.int32())]
    )

    def first_record(self, lines: Sequence[str]) -> tuple[int, str] | None:
        names: list[str] = []
        for index, line in enumerate(lines):
            names, values = _field_names(line) or names, line.split("\t")
            day = dict(zip(names, values, strict=False)).get("date", "")
            if len(values) == len(names) > 1 and re.fullmatch(r"\d{4}-\d\d-\d\d", day):
                return index, day.replace("-", "")
        return None

    def batches(self, raw: RawFile) -> Iterator[pa.RecordBatch]:
        import pyarrow.compute as pc

        names: list[str] = []
        for batch in super().batches(raw):
            headings = pc.indices_nonzero(pc.starts_with(batch["line"], "#Fields:")).to_pylist()
            for start, stop in pairwise(sorted({0, *headings, len(batch)})):
                names = _field_names(batch["line"][start].as_py()) or names
                if names and (lacking := [name for name in NEEDED_FIELDS if name not in names]):
                    raise Refused(f"its #Fields line lacks {', '.join(lacking)}")
                positions = [names.index(name) + 1 if name in names else None for name in CLOUDFRONT_FIELDS]
                part = batch[start:stop]
                for name, value in (("positions", positions), ("field_count", len(names))):
                    part = part.append_column(
                        name, pa.repeat(pa.scalar(value, self.schema.field(name).type), len(part))
                    )
                yield part


def _field_names(line: str) -> list[str]:
    return line.lower().split()[1:] if line.startswith("#Fields:") else []
