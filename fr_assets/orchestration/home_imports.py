"""Importing a file of the home's `defs/`, so that `import a` and `from . import a` give it the same neighbour."""

import sys
from dataclasses import dataclass
from importlib import import_module
from importlib.abc import Loader
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType

from fr_assets.discovery import as_package


@dataclass(frozen=True)
class _PlainNames(Loader):
    """Finds `a` as `package.a`. With the folder on `sys.path`, `a` would run twice and define its assets twice."""

    folder: Path

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if path is None and PathFinder.find_spec(name, [str(self.folder)]) else None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(f"{as_package(self.folder)}.{module.__name__}")


def import_with_neighbours(file: Path) -> ModuleType:
    finder = _PlainNames(file.parent)
    if finder not in sys.meta_path:
        # Last, so that a file cannot hide a library.
        sys.meta_path.append(finder)
    return import_module(f"{as_package(file.parent)}.{file.stem}")
