"""The `[backtrack]` section of the settings."""

from fr_assets.setting_types import Section


class BacktrackSettings(Section):
    pass
