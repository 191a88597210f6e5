"""The Iceberg catalog, and what is published to it."""

from pydantic import Field, field_validator

from fr_assets.settings.properties import Properties, require_extra
from fr_assets.settings.sections import SettingsSection


class IcebergSettings(SettingsSection):
    catalog: Properties = Field(
        default={},
        description='PyIceberg\'s properties: `{ type = "sql", uri = "…", warehouse = "s3://…" }`; else no Iceberg.',
    )
    catalog_name: str = Field(default="fr_assets", min_length=1, description="The name of the catalog.")
    namespace: str = Field(default="fr_assets", pattern=r"^\w+(\.\w+)*$", description="The namespace of the tables.")
    tables: list[str] = Field(
        default=["*"], description="The lake tables to publish. `*` is a wildcard, which matches no private table."
    )
    personal_columns: list[str] = Field(
        default=[], description="Columns that identify a person and are published all the same, as `table.column`."
    )
    snapshot_minutes: float = Field(
        default=60,
        ge=0,
        le=5_256_000,
        description="How long a replaced snapshot is kept, for queries that still read it.",
    )
    snapshots: int = Field(
        default=10, ge=0, description="The most replaced snapshots to keep. Each has a copy of the periods replaced."
    )

    @field_validator("catalog")
    @classmethod
    def _has_client(cls, catalog: Properties) -> Properties:
        if catalog:
            require_extra("iceberg", "pyiceberg")
        return catalog
