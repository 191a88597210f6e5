"""The `[editors]` section of the settings."""

from pydantic import Field

from fr_assets.settings.sections import SettingsSection


class EditorsSettings(SettingsSection):
    top_k: int = Field(10, ge=1, le=1000, description="How many most viewed pages are kept for each editor and month.")


SECTIONS = {"editors": EditorsSettings}
