"""The `[editors]` section of the settings."""

from typing import Literal

from pydantic import Field

from fr_assets.settings.sections import SettingsSection


class EditorsSettings(SettingsSection):
    top_k: int = Field(10, ge=1, le=1000, description="How many most viewed pages are kept for each editor and month.")
    monthly_end: Literal["included", "excluded"] = Field(
        "included",
        description="Whether the API's monthly routes count the month of `end`. For Wikimedia's apps: `excluded`.",
    )
    names: bool = Field(
        False,
        description="Keep the files' user names and page titles, for the page `/editor`. Turning it off deletes them.",
    )


SECTIONS = {"editors": EditorsSettings}
