"""The `[analysis]` section of the settings."""

from typing import Literal

from pydantic import Field

from fr_assets.settings.sections import SettingsSection

DateOrder = Literal["day-first", "month-first"]
DecimalMark = Literal[".", ","]


class AnalysisSettings(SettingsSection):
    keep_history_of_campaigns: list[str] = Field(
        [],
        description="Campaigns whose banner history is never purged, by whole name, in any case.",
    )
    donations_date_order: DateOrder | None = Field(
        None, description="`day-first` or `month-first`: how to read 01/02/2025 in an export that does not show which."
    )
    donations_decimal_mark: DecimalMark | None = Field(
        None, description="`.` or `,`: how to read 1.234 in an export that does not show which."
    )
