"""Countries of addresses, from a database in MaxMind's format."""

from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import xxhash

from fr_assets.resources.errors import UsageError

if TYPE_CHECKING:
    import maxminddb

HOW_TO_GET = (
    "download MaxMind's GeoLite2 Country or DB-IP's IP to Country Lite as an .mmdb file, and set FR_GEOIP_DB to it"
)


class GeoIp:
    def __init__(self, path: Path) -> None:
        self.path = path

    @cached_property
    def version(self) -> str | None:
        """A hash of the content, so that a copy or a move changes nothing. None if the file cannot be read."""
        try:
            status = self.path.stat()
            return _content_hash(self.path, status.st_size, status.st_ctime_ns)
        except OSError:
            return None

    def open(self) -> "maxminddb.Reader":
        import maxminddb

        try:
            return maxminddb.open_database(self.path)
        except (OSError, ValueError, maxminddb.InvalidDatabaseError) as error:
            cause = getattr(error, "strerror", None) or "it is not in MaxMind's format"
            raise UsageError(f"Cannot use {self.path} as the GeoIP database ({cause}): {HOW_TO_GET}.") from None


@lru_cache(1)
def _content_hash(path: Path, *_state: int) -> str:
    """The file's hash. Cached, since sensors ask every few seconds and the file may be 100 MB."""
    return xxhash.xxh3_128_hexdigest(path.read_bytes())


def country_of(database: "maxminddb.Reader", address: str) -> str | None:
    try:
        record: Any = database.get(address)
    except ValueError:  # not an address, or IPv6 in a database of IPv4
        return None
    if not isinstance(record, dict):
        return None
    country = record.get("country")
    code = (country.get("iso_code") if isinstance(country, dict) else None) or record.get("country_code")
    return code.upper() if isinstance(code, str) and len(code) == 2 else None
