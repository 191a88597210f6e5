"""The `[editors]` section of the settings."""

from pydantic import Field

from fr_assets.setting_types import Section


class EditorsSettings(Section):
    top_k: int = Field(10, ge=1, le=1000, description="How many most viewed pages are kept for each editor and month.")
