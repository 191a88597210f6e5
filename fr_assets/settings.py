"""Typed settings, from `fr-assets.toml` in the home and from `FR_*` variables, which win."""

import os
import tomllib
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import Any, Literal

from pydantic import AliasChoices, Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict, SettingsError

from fr_assets.backtrack.settings import BacktrackSettings
from fr_assets.editors.settings import EditorsSettings
from fr_assets.fundraising.analysis.settings import AnalysisSettings
from fr_assets.fundraising.settings import FundraisingSettings
from fr_assets.traffic.settings import TrafficSettings
from resources.database import parse_mysql_url
from resources.errors import UsageError
from resources.serving import CassandraSettings, check_url
from resources.spark.url import SparkUrl

SETTINGS_FILE = "fr-assets.toml"
TASKS_FOLDER = "backtrack"
_SPARK_URL_NAMES = ("spark_url", "spark_master", "spark_remote")
_URL_PARSERS: dict[str, Callable[[str], object]] = {"cassandra_url": check_url, "spark_url": SparkUrl.parse}


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="FR_", env_prefix_target="all", env_nested_delimiter="__", env_ignore_empty=True, frozen=True
    )

    inbox: Path = Field(Path("inbox"), description="The folder of raw files, absolute or relative to the home.")
    mysql_url: SecretStr | None = Field(
        None, description="`mysql://user:password@host:port/database` for the fundraising tables; else embedded."
    )
    cassandra_url: SecretStr | None = Field(
        None,
        description="`cassandra://[user:password@]host1,host2:port/keyspace` for the editor tables; else embedded.",
    )
    dagster_mysql_url: SecretStr | None = Field(
        None, description="A MySQL database of its own for Dagster's runs and events; else they stay in the home."
    )
    geoip_db: Path | None = Field(
        None, description="A MaxMind-format country database, absolute or relative to the home; else no countries."
    )
    engine: Literal["duckdb", "spark"] = Field("duckdb", description="What derives tables: `duckdb` or `spark`.")
    spark_url: SecretStr | None = Field(
        None,
        validation_alias=AliasChoices(*_SPARK_URL_NAMES),
        description="A master, `spark://host:7077`, or Spark Connect, `sc://host:15002`; else Spark runs locally.",
    )
    spark_wait_seconds: float = Field(120, gt=0, description="How long to wait for Spark to start or to have a worker.")
    first_day: date = Field(date(2011, 1, 1), description="Fundraising events before this day are invalid.")
    memory_limit: str = Field(
        "1GiB", pattern=r"^[1-9]\d*(\.\d+)? ?[MGT]i?B$", description="DuckDB's memory, beyond which it spills to disk."
    )
    settle_seconds: float = Field(2, ge=0, description="How long a file must rest before the sensor takes it.")
    sensor_seconds: int = Field(2, ge=1, description="The pause between two looks at the inbox.")
    attempts: int = Field(3, ge=1, description="How often a sensor tries the same work before it shows it as failed.")
    retry_seconds: float = Field(30, ge=0, description="The pause after a failed attempt; it doubles each time.")
    alert_command: list[str] = Field(
        [], description="A command and its arguments, run with a run's new problems on its standard input."
    )
    max_invalid_share: float = Field(
        0.05, ge=0, le=1, description="A check warns about a file in which more than this share of lines is invalid."
    )
    retention_days: int = Field(
        90, ge=0, le=36_500, description="Private rows are purged this many days after their file was loaded."
    )

    fundraising: FundraisingSettings = FundraisingSettings()
    analysis: AnalysisSettings = AnalysisSettings()
    editors: EditorsSettings = EditorsSettings()
    traffic: TrafficSettings = TrafficSettings()
    backtrack: BacktrackSettings = BacktrackSettings()
    cassandra: CassandraSettings = CassandraSettings()

    @field_validator("mysql_url", "dagster_mysql_url", "cassandra_url", "spark_url")
    @classmethod
    def _well_formed(cls, url: SecretStr | None, field: Any) -> SecretStr | None:
        if url is not None:
            try:
                _URL_PARSERS.get(field.field_name, parse_mysql_url)(url.get_secret_value())
            except UsageError as error:
                raise ValueError(str(error)) from None
        return url

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings


def home_folder() -> Path:
    return Path(os.environ.get("FR_HOME") or "fr-home").expanduser().resolve()


def load_settings(home: Path) -> Settings:
    file = home / SETTINGS_FILE
    try:
        settings = Settings(**(tomllib.loads(file.read_text(encoding="utf-8-sig")) if file.exists() else {}))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise UsageError(f"{file} is not valid TOML: {error}.") from None
    except SettingsError as error:
        raise UsageError(f"An FR_ variable is wrong ({error}): write a list or a section as JSON.") from None
    except ValidationError as error:
        # Pydantic's own message repeats the value, which may hold a password.
        problem = error.errors()[0]
        place = [str(part) for part in problem["loc"] if isinstance(part, str)]
        names = _SPARK_URL_NAMES if place == ["spark_url"] else ["__".join(place)]
        variables = [variable for name in names if (variable := f"FR_{name.upper()}") in os.environ]
        where = variables[0] if variables else f"{'.'.join(place)} in {file}"
        if problem["type"] == "extra_forbidden":
            raise UsageError(f"{where} is not a setting: docs/reference/settings.md lists them.") from None
        cause = problem["msg"].removeprefix("Value error, ").rstrip(".")
        raise UsageError(f"The setting {where} is wrong: {cause}.") from None
    return settings.model_copy(update={"geoip_db": settings.geoip_db and home / settings.geoip_db.expanduser()})


def secret(value: SecretStr | None) -> str | None:
    return value.get_secret_value() if value else None
