"""Typed settings, from `fr-assets.toml` in the home and from `FR_*` variables, which win."""

import os
import tomllib
from collections.abc import Callable
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

from pydantic import AliasChoices, Field, SecretStr, ValidationError, create_model, field_validator
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict, SettingsError

from fr_assets.discovery import PipelinePackage, find_packages
from fr_assets.resources.errors import DeclarationError, UsageError
from fr_assets.resources.mysql_url import parse_mysql_url
from fr_assets.resources.serving import CassandraSettings, check_url
from fr_assets.resources.spark.url import SparkUrl
from fr_assets.settings.druid import DruidSettings, parse_druid_url
from fr_assets.settings.iceberg import IcebergSettings
from fr_assets.settings.kafka import KafkaSettings, client_properties
from fr_assets.settings.paths import LocalPath
from fr_assets.settings.properties import require_extra
from fr_assets.settings.sections import Sections, SettingsSection, find_sections

Section = TypeVar("Section", bound=SettingsSection)

SETTINGS_FILE = "fr-assets.toml"
_SPARK_URL_NAMES = ("spark_url", "spark_master", "spark_remote")
_URL_PARSERS: dict[str, Callable[[str], object]] = {
    "cassandra_url": check_url,
    "spark_url": SparkUrl.parse,
    "kafka_url": client_properties,
    "druid_url": parse_druid_url,
}


class Settings(BaseSettings):
    """The settings, as attributes: `settings.first_day`. A pipeline gets its own by `settings.section(MySection)`."""

    model_config = SettingsConfigDict(
        env_prefix="FR_", env_prefix_target="all", env_nested_delimiter="__", env_ignore_empty=True, frozen=True
    )

    inbox: LocalPath = Field(Path("inbox"), description="The folder of raw files, absolute or relative to the home.")
    mysql_url: SecretStr | None = Field(
        None, description="`mysql://user:password@host:port/database` for the fundraising tables; else embedded."
    )
    cassandra_url: SecretStr | None = Field(
        None,
        description="`cassandra://[user:password@]host1,host2:port/keyspace` for the editor tables; else embedded.",
    )
    kafka_url: SecretStr | None = Field(
        None, description="`kafka://[user:password@]host1:9092,host2:9092`, for the topics in `kafka.topics`."
    )
    druid_url: SecretStr | None = Field(
        None, description="`http://[user:password@]host:8888`, the router of a Druid to publish to; else none."
    )
    dagster_mysql_url: SecretStr | None = Field(
        None, description="A MySQL database of its own for Dagster's runs and events; else they stay in the home."
    )
    geoip_db: LocalPath | None = Field(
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
    sensor_seconds: int = Field(
        2, ge=1, description="The pause between two looks at the inbox. Dagster rounds it up to 5."
    )
    republish_seconds: float = Field(
        60, ge=0, description="Under `up`, the least pause between two writes of a table to Druid or Iceberg."
    )
    attempts: int = Field(3, ge=1, description="How often a sensor tries the same work before it shows it as failed.")
    retry_seconds: float = Field(30, ge=0, description="The pause after a failed attempt; it doubles each time.")
    alert_command: list[str] = Field(
        [], description="A command and its arguments, run with the new problems on its standard input."
    )
    ignore_problems: list[str] = Field(
        [], description="Accepted problems: a warning's subject, or a check and a subject. `*` is a wildcard."
    )
    max_invalid_share: float = Field(
        0.05, ge=0, le=1, description="A check warns about a file in which more than this share of lines is invalid."
    )
    retention_days: int = Field(
        90, ge=0, le=36_500, description="Private rows are purged this many days after their file was loaded."
    )
    keep_runs: int = Field(
        500, ge=1, description="Dagster keeps this many of our successful runs, and as many failed ones."
    )

    cassandra: CassandraSettings = CassandraSettings()
    kafka: KafkaSettings = KafkaSettings()
    druid: DruidSettings = DruidSettings()
    iceberg: IcebergSettings = IcebergSettings()

    def __new__(cls, **_: Any) -> Self:
        # `Settings()` has the sections of the installed pipelines too. `load_settings` adds those of a home.
        return super().__new__(settings_model(None) if cls is Settings else cls)  # type: ignore[return-value]

    def section(self, model: type[Section]) -> Section:
        """The values of a section that a pipeline's `settings.py` lists in `SECTIONS`."""
        for _, value in self:
            if type(value) is model:
                return value
        raise DeclarationError(f"{model.__name__} must be listed in SECTIONS, in the pipeline's settings.py")

    @field_validator("mysql_url", "dagster_mysql_url", "cassandra_url", "spark_url", "kafka_url", "druid_url")
    @classmethod
    def _well_formed(cls, url: SecretStr | None, field: Any) -> SecretStr | None:
        if url is not None:
            try:
                _URL_PARSERS.get(field.field_name, parse_mysql_url)(url.get_secret_value())
            except UsageError as error:
                raise ValueError(str(error)) from None
            if field.field_name == "kafka_url":
                require_extra("kafka", "confluent_kafka")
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


def pipeline_sections(home: Path | None) -> tuple[Sections, dict[PipelinePackage, str]]:
    return find_sections(find_packages(home), taken={*dir(Settings), *Settings.model_fields, "home"})


def settings_model(home: Path | None) -> type[Settings]:
    """`Settings` with a field for each pipeline's sections."""
    return _with_sections(tuple(pipeline_sections(home)[0].items()))


@cache
def _with_sections(sections: tuple[tuple[str, type[SettingsSection]], ...]) -> type[Settings]:
    fields: dict[str, Any] = {name: (model, model()) for name, model in sections}
    return create_model("Settings", __base__=Settings, **fields)


def load_settings(home: Path) -> Settings:
    file, model = home / SETTINGS_FILE, settings_model(home)
    try:
        values = tomllib.loads(file.read_text(encoding="utf-8-sig")) if file.exists() else {}
        # An unknown section is no error if it is empty, as a removed pipeline leaves it, or may be a broken pipeline's.
        any_broken = bool(pipeline_sections(home)[1])
        for name in values.keys() - model.model_fields.keys():
            if isinstance(values[name], dict) and (any_broken or not values[name]):
                del values[name]
        settings = model(**values)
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
