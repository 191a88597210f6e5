"""Finding the home and the pipelines' packages. It imports no library, since `fr-assets --help` needs it.

A pipeline is a Python package. Its `assets.py` defines `pipeline`; its `settings.py` may define `SECTIONS`, and its
`commands.py` may define `COMMANDS`.
"""

import hashlib
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.metadata import entry_points
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from typing import Any

from fr_assets.resources.errors import FrAssetsError

ENTRY_POINT_GROUP = "fr_assets.pipelines"
# Folders in the home, for a user's own pipelines and Dagster definitions.
PIPELINES_FOLDER = "pipelines"
DEFS_FOLDER = "defs"


def home_folder(given: str | os.PathLike[str] | None = None) -> Path:
    return Path(given or os.environ.get("FR_HOME") or "fr-home").expanduser().resolve()


@dataclass(frozen=True)
class PipelinePackage:
    name: str
    module: str
    # Known without importing it only for a package in the home.
    folder: Path | None = None
    is_built_in: bool = False

    def load(self, file: str, variable: str, default: Any = None) -> Any:
        """A variable of one of the package's modules, or the default if there is no such module or variable."""
        if self.folder and not self.folder.is_dir():
            return default
        module = f"{self.module}.{file}"
        return getattr(import_module(module), variable, default) if find_spec(module) else default

    @property
    def location(self) -> Path | str:
        """Its folder, or the name of its module if that cannot be imported."""
        paths = getattr(sys.modules.get(self.module), "__path__", ())
        return self.folder or next(map(Path, paths), self.module)


def find_packages(home: Path | None) -> list[PipelinePackage]:
    """Ours, then those of other installed packages, then the home's. Of two that clash, the earlier is kept."""
    folder = home / PIPELINES_FOLDER if home else None
    if not folder or not folder.is_dir():
        return list(_installed_packages())
    found = sorted(each for each in folder.glob("[!._]*") if each.is_dir() or each.suffix == ".py")
    parent = as_package(folder)
    return [*_installed_packages(), *(PipelinePackage(each.name, f"{parent}.{each.name}", each) for each in found)]


@cache
def _installed_packages() -> tuple[PipelinePackage, ...]:
    packages = [
        PipelinePackage(each.name, each.module, is_built_in=bool(each.dist and each.dist.name == "fr-assets"))
        for each in entry_points(group=ENTRY_POINT_GROUP)
    ]
    if not any(each.is_built_in for each in packages):
        raise FrAssetsError("This installation lists none of its own pipelines: install fr-assets again with pip.")
    return tuple(sorted(packages, key=lambda each: (not each.is_built_in, each.name)))


def as_package(folder: Path) -> str:
    """Makes a folder's contents importable, and returns the package's name, which no other folder or library has."""
    name = f"fr_home_{hashlib.sha256(bytes(folder)).hexdigest()[:12]}"
    if name not in sys.modules:
        spec = ModuleSpec(name, None, is_package=True)
        spec.submodule_search_locations = [str(folder)]
        sys.modules[name] = module_from_spec(spec)
    return name


@contextmanager
def collect_errors(subject: str, location: Path | str, problems: list[str]) -> Iterator[None]:
    """Runs a user's code. A failure becomes a sentence in `problems`, with the file and line, and is not raised."""
    try:
        yield
    except (Exception, SystemExit) as error:
        problems.append(f"{subject} is left out: {_where(error, location)}: {_cause(error)}.")


def _where(error: BaseException, location: Path | str) -> str:
    """The last line of the user's own code that ran."""
    lines = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename:
        lines.append((error.filename, error.lineno))
    own = [f"{file}, line {number}" for file, number in lines if Path(file).is_relative_to(location)]
    return own[-1] if own else str(location)


def _cause(error: BaseException) -> str:
    text = " ".join((error.msg if isinstance(error, SyntaxError) else str(error)).split()).rstrip(".")
    return text if isinstance(error, FrAssetsError) else f"{type(error).__name__}: {text}"
