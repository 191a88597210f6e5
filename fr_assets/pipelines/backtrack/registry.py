"""The registry: each project's number and each property's type, both fixed at first use, and display names.

It is one JSON file in the lake, replaced atomically before the rows that need it are committed. Entries are never
removed, so a crash at worst leaves a column that has no values yet.
"""

import json
import re
from dataclasses import dataclass, field
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from fr_assets.home import Home
from fr_assets.pipelines.backtrack.errors import TaskError
from fr_assets.pipelines.backtrack.settings import BacktrackSettings
from fr_assets.resources.errors import StoreError
from fr_assets.resources.folders import sync
from fr_assets.resources.formats import Format

# A migration edits the parsed JSON, which the next `save` writes.
FORMAT: Format[dict[str, Any]] = Format()
MAX_PROPERTIES = 1000
# The name of the base data in `Property.writers`.
BASE = "base"

SQL_TYPES = {
    "number": "DOUBLE",
    "text": "VARCHAR",
    "time": "TIMESTAMP",
    "boolean": "BOOLEAN",
    "list": "VARCHAR[]",
    "object": "JSON",
}
PROPERTY_NAME = re.compile(r"#?[a-z][a-z0-9_]{0,49}")
# Columns that the views make themselves.
RESERVED = set("#user_id #account_id #distinct_id #event_name #event_time #update_time #time".split())


@dataclass
class Property:
    type: str
    # Table names of the tasks that wrote this property, and `BASE` if the base data did.
    writers: list[str] = field(default_factory=list)
    display_name: str | None = None
    # True once a `user_setOnce`, a `user_add` or an append has named it.
    is_amended: bool = False

    def takes(self, value_type: str) -> bool:
        """True if the property accepts this type. A text property also accepts text that looks like a time."""
        return value_type == self.type or (value_type, self.type) == ("time", "text")


@dataclass
class Project:
    number: int
    # By kind, then by name in order of first appearance.
    properties: dict[str, dict[str, Property]] = field(default_factory=lambda: {"event": {}, "user": {}})
    event_display_names: dict[str, str] = field(default_factory=dict)

    def add_property(self, kind: str, name: str, value_type: str, writer: str) -> Property:
        """Returns the registered property, whose type may differ from `value_type` if it already existed."""
        known = self.properties[kind]
        if name not in known:
            if name in RESERVED or not PROPERTY_NAME.fullmatch(name):
                raise TaskError(
                    f"the column {name} needs a name (AS ...) of a letter and up to 49 more letters, digits or _"
                )
            if len(known) == MAX_PROPERTIES:
                raise TaskError(f"the column {name} is one more than the {MAX_PROPERTIES} properties a table may have")
            known[name] = Property(value_type)
        if writer not in known[name].writers:
            known[name].writers.append(writer)
        return known[name]


@dataclass
class Registry:
    # By appid.
    projects: dict[str, Project] = field(default_factory=dict)
    # The file name of each task that has written rows, by its table name.
    tasks: dict[str, str] = field(default_factory=dict)
    format_version: int = FORMAT.version

    @staticmethod
    def path(home: Home) -> Path:
        return home.lake.root / "_backtrack.json"

    @classmethod
    def load(cls, home: Home) -> "Registry":
        """Project numbers in the settings take priority: another project with such a number gets a free one."""
        path = cls.path(home)
        try:
            stored = json.loads(path.read_bytes()) if path.exists() else {"format_version": FORMAT.version}
            if not FORMAT.is_current(path, stored["format_version"]):
                FORMAT.upgrade(stored, stored["format_version"], lambda version: stored.update(format_version=version))
            registry = _adapter().validate_python(stored)
        except (ValueError, KeyError, TypeError):
            raise StoreError(f"{path} is damaged: restore it with the rest of the lake.") from None
        fixed = home.settings.section(BacktrackSettings).projects
        for appid, number in fixed.items():
            registry.projects.setdefault(appid, Project(number)).number = number
        for appid, project in registry.projects.items():
            if appid not in fixed and project.number in fixed.values():
                project.number = registry._free_number()
        return registry

    def save(self, home: Home) -> None:
        """The caller must hold the lake's writer lock."""
        path, content = self.path(home), _adapter().dump_json(self, indent=1)
        if path.exists() and path.read_bytes() == content:
            return
        with home.lake.staging() as staging:
            (new := staging / path.name).write_bytes(content)
            sync(new, [new])
            new.replace(path)
        sync(path.parent, [path.parent])

    def add_project(self, appid: str) -> list[str]:
        """Returns a notice for the user, or none if the project already exists."""
        if appid in self.projects:
            return []
        number = self._free_number()
        self.projects[appid] = Project(number)
        return [f"The new appid {appid} is project {number}: its tables are v_event_{number} and v_user_{number}."]

    def appid_of(self, number: int) -> str | None:
        return next((appid for appid, project in self.projects.items() if project.number == number), None)

    def writers_of(self, name: str) -> set[str]:
        """The file names of the tasks that have written a property."""
        tables = [each for project in self.projects.values() for each in project.properties.values() if name in each]
        return {self.tasks[writer] for each in tables for writer in each[name].writers if writer in self.tasks}

    def _free_number(self) -> int:
        taken = {project.number for project in self.projects.values()}
        return next(number for number in count() if number not in taken)


@cache
def _adapter() -> TypeAdapter[Registry]:
    return TypeAdapter(Registry)
