"""The `[traffic]` section of the settings."""

from ipaddress import IPv4Network

from pydantic import Field

from fr_assets.settings.sections import SettingsSection

GOOGLE = (
    "64.233.160.0/19 66.102.0.0/20 66.249.64.0/19 70.89.39.152/29 70.90.219.48/29 70.90.219.72/29 72.14.192.0/18 "
    "74.125.0.0/16 209.85.128.0/17 216.239.32.0/19"
)


class TrafficSettings(SettingsSection):
    max_loss: float = Field(
        0.02, ge=0, lt=1, description="A check warns when more than this share of log messages is lost."
    )
    google_networks: tuple[IPv4Network, ...] = Field(
        tuple(map(IPv4Network, GOOGLE.split())),
        description="Google's IPv4 networks, which tell its crawler from those that borrow its name.",
    )


SECTIONS = {"traffic": TrafficSettings}
