"""What the pipelines' sections of the settings are built from."""

import json
import re
from collections.abc import Iterator
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict
from pydantic_core import to_jsonable_python


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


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
