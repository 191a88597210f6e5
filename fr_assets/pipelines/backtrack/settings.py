"""The `[backtrack]` section of the settings."""

from pydantic import Field, NonNegativeInt, field_validator

from fr_assets.settings.sections import SettingsSection

# The folder in the home whose tasks run by themselves.
TASKS_FOLDER = "backtrack"


class BacktrackSettings(SettingsSection):
    projects: dict[str, NonNegativeInt] = Field(
        default_factory=dict,
        description='Fixes the N of `v_event_N` for an appid, as in `{ "my-appid" = 3 }`; others take the next free.',
    )
    default_appid: str | None = Field(
        None, min_length=1, description="The project of records without `#app_id`, as in the logs of the SDKs."
    )
    timeout_seconds: float = Field(600, gt=0, le=86_400, description="How long a task's query may take for one date.")
    spill_limit: str = Field(
        "20GiB",
        pattern=r"^[1-9]\d*(\.\d+)? ?[MGT]i?B$",
        description="The disk that a task's query may fill once it has reached `memory_limit`.",
    )

    @field_validator("projects")
    @classmethod
    def _one_appid_a_number(cls, projects: dict[str, int]) -> dict[str, int]:
        if len(set(projects.values())) < len(projects):
            raise ValueError("two appids have the same number")
        return projects


SECTIONS = {"backtrack": BacktrackSettings}
