"""The `[analysis]` section of the settings."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from fr_assets.settings.sections import SettingsSection

DateOrder = Literal["day-first", "month-first"]
DecimalMark = Literal[".", ","]
Currency = Annotated[str, StringConstraints(pattern=r"^[A-Za-z]{3}$", to_upper=True)]
Status = Literal["completed", "pending", "failed", "refunded", "partly_refunded", "reinstated", "ignored"]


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
    donations_statuses: dict[str, Status] = Field(
        {},
        description="What further words in an export's status column mean: `completed`, `pending`, `failed`, "
        "`refunded`, `partly_refunded`, `reinstated` or `ignored`.",
    )
    donations_ignored_columns: list[str] = Field(
        [], description="Headings of an export's optional columns that are neither to be read nor warned about."
    )
    currency: Currency | None = Field(
        None, description="The reporting currency, such as `USD`. It is needed once the exports name several."
    )
    max_rate_age_days: int = Field(
        0, ge=0, le=366, description="For how many later days an exchange rate also holds, if they have none."
    )
