"""Time zones as exports name them: by IANA name, by offset, or by an abbreviation that has one meaning."""

import re
from datetime import UTC, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from fr_assets.ingest.raw_file import Refused

# Hours ahead of UTC.
ABBREVIATIONS = {
    "UTC": 0, "GMT": 0, "Z": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "MEZ": 1, "MESZ": 2, "EET": 2, "EEST": 3,
    "MSK": 3, "WAT": 1, "CAT": 2, "SAST": 2, "EAT": 3, "PKT": 5, "ICT": 7, "WIB": 7, "HKT": 8, "SGT": 8, "AWST": 8,
    "JST": 9, "KST": 9, "ACST": 9.5, "ACDT": 10.5, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13, "BRT": -3,
    "ART": -3, "NST": -3.5, "NDT": -2.5, "EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
    "AKST": -9, "AKDT": -8, "HST": -10,
}  # fmt: skip
# These follow daylight saving time.
REGIONS = {"ET": "America/New_York", "PT": "America/Los_Angeles"}
AMBIGUOUS = {
    "CST": "Chicago, China or Cuba",
    "CDT": "Chicago or Cuba",
    "IST": "India, Ireland or Israel",
    "BST": "Britain or Bangladesh",
    "AST": "the Atlantic or Arabia",
    "GST": "the Gulf or South Georgia",
    "SST": "Samoa or Singapore",
    "AMT": "the Amazon or Armenia",
}
OFFSET = re.compile(r"(?:UTC|GMT)? ?([+-]?)(0?\d|1[0-4])(?:(?::|(?<=\d\d))([0-5]\d))?", re.ASCII)


def is_zone(name: str) -> bool:
    """True also for an ambiguous one."""
    return name.upper() in AMBIGUOUS or _find(name) is not None


def zone_named(name: str) -> tzinfo:
    if zone := _find(name):
        return zone
    meanings = AMBIGUOUS.get(name.upper())
    cause = f"is ambiguous ({meanings})" if meanings else "is not known"
    raise Refused(f"the time zone {name} {cause}; write a name such as America/Chicago, or an offset such as -06:00")


@cache
def _find(name: str) -> tzinfo | None:
    name = name.upper().replace("\N{MINUS SIGN}", "-")
    if name in ABBREVIATIONS:
        return timezone(timedelta(hours=ABBREVIATIONS[name])) if ABBREVIATIONS[name] else UTC
    # Without a sign, more than two digits may be minutes or a code.
    if (offset := OFFSET.fullmatch(name)) and (offset[1] or not offset[3] or ":" in name):
        length = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(-length if offset[1] == "-" else length)
    key = REGIONS.get(name) or ("/" in name and _iana_names().get(name.replace(" ", "_")))
    return ZoneInfo(key) if key else None


@cache
def _iana_names() -> dict[str, str]:
    return {key.upper(): key for key in available_timezones()}
