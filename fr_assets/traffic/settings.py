"""The `[traffic]` section of the settings."""

from fr_assets.setting_types import Section


class TrafficSettings(Section):
    pass
