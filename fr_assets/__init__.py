"""fr-assets turns log files into tables that people can trust.

The names here are the public Python surface, which docs/reference/python.md describes. Each is imported on first
use, so `import fr_assets` loads no library.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fr_assets.connectors.druid.publish import ToDruid as ToDruid
    from fr_assets.graph.checks import sql_check as sql_check
    from fr_assets.graph.derived import Derived as Derived
    from fr_assets.graph.publisher import PeriodRows as PeriodRows
    from fr_assets.graph.publisher import Publisher as Publisher
    from fr_assets.graph.staleness import Input as Input
    from fr_assets.graph.step import Check as Check
    from fr_assets.ingest.columns import DelimitedColumns as DelimitedColumns
    from fr_assets.ingest.columns import ParquetColumns as ParquetColumns
    from fr_assets.ingest.json_lines import JsonLines as JsonLines
    from fr_assets.ingest.lines import TextLines as TextLines
    from fr_assets.ingest.source import FILENAME as FILENAME
    from fr_assets.ingest.source import LINE_NUMBER as LINE_NUMBER
    from fr_assets.ingest.source import Source as Source
    from fr_assets.orchestration.automation import after_update as after_update
    from fr_assets.orchestration.build import build_defs as build_defs
    from fr_assets.orchestration.build import external_defs as external_defs
    from fr_assets.orchestration.build import partitions_of as partitions_of
    from fr_assets.pipeline import Pipeline as Pipeline
    from fr_assets.query.connection import connect as connect
    from fr_assets.resources.dagster_stores import CassandraResource as CassandraResource
    from fr_assets.resources.dagster_stores import LakeResource as LakeResource
    from fr_assets.resources.dagster_stores import MySQLResource as MySQLResource
    from fr_assets.resources.errors import FrAssetsError as FrAssetsError
    from fr_assets.resources.sql import sql_beside as sql_beside
    from fr_assets.resources.table import Column as Column
    from fr_assets.resources.table import Grain as Grain
    from fr_assets.resources.table import Table as Table
    from fr_assets.settings import Settings as Settings
    from fr_assets.settings.sections import SettingsSection as SettingsSection
    from fr_assets.text import formats as formats
    from fr_assets.web import charts as charts
    from fr_assets.web.page import Choice as Choice
    from fr_assets.web.page import Field as Field
    from fr_assets.web.page import Figure as Figure
    from fr_assets.web.page import Notice as Notice
    from fr_assets.web.page import Page as Page
    from fr_assets.web.page import Period as Period
    from fr_assets.web.page import Section as Section
    from fr_assets.web.page import View as View
    from fr_assets.web.page import values_of as values_of
else:
    _NAMES_BY_MODULE = {
        "query.connection": "connect",
        "resources.errors": "FrAssetsError",
        "orchestration.build": "build_defs external_defs partitions_of",
        "orchestration.automation": "after_update",
        "resources.dagster_stores": "LakeResource MySQLResource CassandraResource",
        "pipeline": "Pipeline",
        "resources.table": "Table Column Grain",
        "resources.sql": "sql_beside",
        "ingest.source": "Source FILENAME LINE_NUMBER",
        "ingest.lines": "TextLines",
        "ingest.json_lines": "JsonLines",
        "ingest.columns": "DelimitedColumns ParquetColumns",
        "graph.derived": "Derived",
        "graph.staleness": "Input",
        "graph.step": "Check",
        "graph.checks": "sql_check",
        "graph.publisher": "Publisher PeriodRows",
        "connectors.druid.publish": "ToDruid",
        "settings": "Settings",
        "settings.sections": "SettingsSection",
        "web.page": "Page Section Field Choice values_of Period Figure Notice View",
        "web.charts": "charts",
        "text.formats": "formats",
    }
    _MODULE_OF = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names.split()}
    __all__ = list(_MODULE_OF)

    def __getattr__(name: str) -> object:
        if name not in _MODULE_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = import_module(f"{__name__}.{_MODULE_OF[name]}")
        # `charts` and `formats` are whole modules.
        return getattr(module, name, module)

    def __dir__() -> list[str]:
        return __all__
