"""Where Druid is, and what our data sources are called in it."""

import re
from dataclasses import dataclass, field
from typing import Annotated, Self
from urllib.parse import unquote

from pydantic import Field, model_validator

from fr_assets.resources.errors import UsageError
from fr_assets.settings.sections import SettingsSection

HOST = r"[\w.-]+|\[[\da-fA-F:.]+\]"
URL = re.compile(
    rf"(?P<scheme>https?://)(?:(?P<user>[^:/?#]+):(?P<password>[^/?#]*)@)?"
    rf"(?P<place>(?P<host>{HOST})(?::\d{{1,5}})?(?:/[\w./-]*)?)",
    re.IGNORECASE,
)
DATA_SOURCE = r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,99}$"


class DruidSettings(SettingsSection):
    banner_activity: Annotated[str, Field(pattern=DATA_SOURCE)] = Field(
        default="banner_activity_minutely", description="The data source for banner activity."
    )
    edits: Annotated[str, Field(pattern=DATA_SOURCE)] = Field(
        default="mediawiki_history_reduced", description="The data source for edits per editor."
    )
    fetch_address: Annotated[str, Field(pattern=r"^[\w.-]+(:\d{1,5})?$")] | None = Field(
        default=None,
        description="`host[:port]` of this machine, where a Druid on another one fetches large periods during a task.",
    )
    task_seconds: float = Field(default=3600, gt=0, description="A task that takes longer is stopped, and has failed.")

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        if self.banner_activity == self.edits:
            raise ValueError("banner_activity and edits must name different data sources")
        return self


@dataclass(frozen=True)
class DruidAddress:
    url: str
    host: str
    login: tuple[str, str] | None = field(repr=False)


def parse_druid_url(url: str) -> DruidAddress:
    if not (parts := URL.fullmatch(url.strip())):
        raise UsageError(
            "The Druid URL is malformed (in a password, write / ? # as %2F %3F %23): "
            "write it as http://[user:password@]host:8888, the address of the router."
        )
    login = (unquote(parts["user"]), unquote(parts["password"])) if parts["user"] else None
    return DruidAddress(parts["scheme"] + parts["place"].rstrip("/"), parts["host"].strip("[]").lower(), login)
