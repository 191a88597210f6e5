"""The `[analysis]` section of the settings."""

from fr_assets.setting_types import Section


class AnalysisSettings(Section):
    pass
