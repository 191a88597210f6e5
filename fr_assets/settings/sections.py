"""The pipelines' sections of the settings: declaring, finding and describing them."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict
from pydantic_core import to_jsonable_python

from fr_assets.discovery import PipelinePackage, collect_errors
from fr_assets.resources.errors import DeclarationError


class SettingsSection(BaseModel):
    """A pipeline's section of `fr-assets.toml`, as a pydantic model in which every field has a default."""

    model_config = ConfigDict(extra="forbid", frozen=True)


Sections = dict[str, type[SettingsSection]]


def find_sections(
    packages: Sequence[PipelinePackage], taken: Collection[str]
) -> tuple[Sections, dict[PipelinePackage, str]]:
    """The sections by name, and a sentence for each package whose `settings.py` is broken."""
    sections: Sections = {}
    broken = {}
    for package in packages:
        errors: list[str] = []
        with collect_errors(f"The pipeline {package.name}", package.location, errors):
            declared = dict(package.load("settings", "SECTIONS", {}))
            for name, model in declared.items():
                if name in sections or name in taken or not re.fullmatch(r"[a-z][a-z0-9_]*", name):
                    raise DeclarationError(f"its settings cannot be named [{name}]: choose another lower-case name")
                if not issubclass(model, SettingsSection) or any(f.is_required() for f in model.model_fields.values()):
                    raise DeclarationError(f"[{name}] must be a SettingsSection in which every field has a default")
                model()
            sections |= declared
        if errors:
            broken[package] = errors[0]
    return sections, broken


def _compiles_in_python(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"not a regular expression ({error})") from None
    return pattern


def _compiles_in_duckdb(pattern: str) -> str:
    import duckdb

    try:
        duckdb.connect().execute("SELECT regexp_matches('', ?)", [pattern])
    except duckdb.Error as error:
        raise ValueError(f"not an RE2 regular expression ({error})") from None
    return pattern


NamePattern = Annotated[str, AfterValidator(_compiles_in_python)]
ValuePattern = Annotated[str, AfterValidator(_compiles_in_duckdb)]


def described(model: type[BaseModel], section: str = "") -> Iterator[tuple[str, str, str | None, str]]:
    """Each setting's section, name, default as TOML (None if unset) and description; sections come last."""
    sections = {name: type(f.default) for name, f in model.model_fields.items() if isinstance(f.default, BaseModel)}
    for name, field in model.model_fields.items():
        if name not in sections:
            value = to_jsonable_python(field.get_default(call_default_factory=True))
            if isinstance(value, str) and "\\" in value:
                default = f"'{value}'"
            else:
                default = json.dumps(value, ensure_ascii=False)
            yield section, name, None if value is None else default, field.description or ""
    for name, inner in sections.items():
        yield from described(inner, name)


def settings_template(model: type[BaseModel]) -> str:
    """A settings file with every default commented out, so that a later release's defaults still apply."""
    lines = ["# Remove the # before a setting to change it. FR_NAME and FR_SECTION__NAME variables win over this file."]
    current = ""
    for section, name, default, description in described(model):
        if section != current:
            lines += ["", f"[{section}]"]
            current = section
        shown = default or '""'
        lines += ["", f"## {description}", f"# {name} = {shown}"]
    return "\n".join(lines) + "\n"
