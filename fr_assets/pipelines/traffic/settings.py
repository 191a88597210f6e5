"""The `[traffic]` section of the settings."""

import re
from ipaddress import IPv4Network
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from fr_assets.settings.sections import SettingsSection

GOOGLE = (
    "64.233.160.0/19 66.102.0.0/20 66.249.64.0/19 70.89.39.152/29 70.90.219.48/29 70.90.219.72/29 72.14.192.0/18 "
    "74.125.0.0/16 209.85.128.0/17 216.239.32.0/19"
)
# The site of lines that name no host, while `sites` is empty.
UNNAMED_SITE = "this site"


class TrafficSettings(SettingsSection):
    sites: list[str] = Field(
        [],
        description="The hosts of your own sites. The first is that of lines which name none. "
        "If it is empty, every host in an access log counts.",
    )
    max_loss: float = Field(
        0.02, ge=0, lt=1, description="A check warns when more than this share of log messages is lost."
    )
    google_networks: tuple[IPv4Network, ...] = Field(
        tuple(map(IPv4Network, GOOGLE.split())),
        description="Google's IPv4 networks, which tell its crawler from those that borrow its name.",
    )

    @field_validator("sites", mode="before")
    @classmethod
    def _as_list(cls, sites: object) -> object:
        return sites.replace(",", " ").split() if isinstance(sites, str) else sites

    @field_validator("sites")
    @classmethod
    def _as_hosts(cls, sites: list[str]) -> list[str]:
        """Takes a site as a browser's address bar shows it, too."""
        hosts = [(urlsplit(each if "//" in each else f"//{each.strip()}").hostname or "").rstrip(".") for each in sites]
        if wrong := [each for each, host in zip(sites, hosts, strict=True) if not re.fullmatch(r"[\w.-]{1,253}", host)]:
            raise ValueError(f"{wrong[0]!r} is not a host name such as wiki.example.org")
        return [host.encode("idna").decode() for host in hosts]


SECTIONS = {"traffic": TrafficSettings}
