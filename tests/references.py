"""Writes docs/reference from the code: `python -m tests.references`. A test fails while the pages are out of date."""

import inspect
import tempfile
from dataclasses import fields, is_dataclass
from enum import Enum
from itertools import groupby
from pathlib import Path

import click
from pydantic import BaseModel

import fr_assets
from fr_assets.catalog.catalog import Catalog
from fr_assets.cli import cli
from fr_assets.resources.table import INTERNAL, Grain
from fr_assets.settings import Settings, settings_model
from fr_assets.settings.sections import described

FOLDER = Path(__file__).parent.parent / "docs" / "reference"
NOTICE = "<!-- Written by `make docs`: change the code, not this page. -->"
PUBLIC_METHODS = ("query", "connect", "section", "fingerprints", "replace", "read", "batches")


def markdown_table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(str(cell).replace("|", "\\|") for cell in line) + " |" for line in lines)


def commands(command=cli, name="fr-assets", parent=None):
    widths = {"terminal_width": 110, "max_content_width": 110}
    context = click.Context(command, parent, name, **command.context_settings | widths)
    yield f"## {context.command_path}"
    yield f"```text\n{command.get_help(context)}\n```"
    for inner_name in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from commands(command.get_command(context, inner_name), inner_name, context)


def python():
    yield "These names, imported from `fr_assets`, are the public Python surface, as far as this page shows them."
    for name in fr_assets.__all__:
        yield f"## {name}"
        yield from describe(name, getattr(fr_assets, name))


def describe(name, thing):
    if isinstance(thing, fr_assets.Column):
        yield f"The column `{thing.name}`. {thing.description}"
    elif inspect.ismodule(thing):
        yield inspect.getdoc(thing)
        yield "\n".join(member(each, getattr(thing, each)) for each in thing.__all__)
    elif inspect.isclass(thing) and issubclass(thing, Enum):
        yield f"{inspect.getdoc(thing)} One of {', '.join(f'`{name}.{each.name}`' for each in thing)}."
    elif inspect.isclass(thing) and issubclass(thing, BaseModel | Exception | fr_assets.View):
        yield inspect.getdoc(thing)
        yield from methods_of(thing)
    else:
        yield f"`{signature(name, thing)}`"
        yield inspect.getdoc(thing)
        if thing in (fr_assets.Publisher, fr_assets.PeriodRows):
            yield from methods_of(thing)


def methods_of(kind):
    if methods := [member(each, vars(kind)[each]) for each in PUBLIC_METHODS if callable(vars(kind).get(each))]:
        yield "\n".join(methods)


def member(name, function):
    return f"- `{signature(name, function)}`" + (f": {inspect.getdoc(function)}" if function.__doc__ else "")


def signature(name, thing):
    """Without types, which an editor shows, and without the fields that are marked as internal."""
    internal = {each.name for each in fields(thing) if each.metadata == INTERNAL} if is_dataclass(thing) else set()
    parts, by_keyword = [], False
    for each in inspect.signature(thing).parameters.values():
        # After a hidden field, a position would fill that one.
        by_keyword |= each.kind is each.KEYWORD_ONLY or each.name in internal
        if by_keyword and each.name not in internal and "*" not in parts:
            parts.append("*")
        default = str(each.default) if isinstance(each.default, Enum) else repr(each.default)
        if each.name not in ("self", *internal):
            shown = "..." if default.startswith("<") else default
            parts.append(each.name if each.default is each.empty else f"{each.name}={shown}")
    return f"{name}({', '.join(parts)})"


def settings():
    yield (
        "Set these in `fr-assets.toml` in the home, or as variables, which win: `memory_limit` is `FR_MEMORY_LIMIT`, "
        "and `top_k` under `[editors]` is `FR_EDITORS__TOP_K`. In a variable, write a list as JSON. "
        "`FR_HOME` names the home, and defaults to `./fr-home`."
    )
    for section, members in groupby(described(settings_model(None)), key=lambda each: each[0]):
        yield f"## [{section}]" if section else "## General"
        rows = [(f"`{name}`", f"`{default}`" if default else "", text) for _, name, default, text in members]
        yield markdown_table(["Setting", "Default", "Meaning"], rows)


def sources(catalog):
    yield "A name may end in `.gz`, `.bz2`, `.xz` or `.zst` besides. The first source that matches gets the file."
    rotated = ", ".join(f"`{each.name}`" for each in catalog.sources if each.is_rotated)
    yield f"The files of {rotated} are [known by their first lines](../access-logs.md#formats)."
    rows = [
        (f"`{each.name}`", f"`{each.example}`", each.description, ", ".join(f"`{t.name}`" for t in each.outputs))
        for each in catalog.sources
    ]
    yield markdown_table(["Source", "Example", "Holds", "Tables"], rows)
    growing = ", ".join(f"`{each.name}`" for each in catalog.sources if each.line_by_line)
    fed = ", ".join(f"`{each.name}`" for each in catalog.sources if each.can_be_fed)
    yield f"A [Kafka topic](../kafka.md) can feed {fed}."
    yield f"These are read line by line, so a file of theirs that [grows](../loading.md#files) is cheap: {growing}."


def tables(catalog):
    private = ", ".join(f"[`{table.name}`](#{table.name})" for table in catalog.queryable_tables if table.private)
    yield f"A name without a prefix is a lake table. These are [private](../operations.md#retention): {private}."
    for key, table in catalog.tables.items():
        parents = ", ".join(f"`{parent}`" for parent in catalog.parents[key])
        facts = [f"Made from {parents}."] if parents else []
        facts += [] if table.grain is Grain.WHOLE else [f"Partitioned by {table.grain.value}."]
        facts += [f"Its folder is `{table.folder}`."] if table.location else []
        facts += ["**Private.**"] if table.private else []
        if personal := [f"`{each.name}`" for each in table.columns if each.personal]:
            facts.append(f"[Personal](../iceberg.md#personal-data): {', '.join(personal)}.")
        yield f"## {key}"
        yield " ".join([table.description, *facts])
        if table.store != "cassandra":
            yield markdown_table(
                ["Column", "Type", "Meaning"], [(f"`{c.name}`", c.type, c.description) for c in table.columns]
            )
        if checks := catalog.checks_of(table):
            yield "\n".join(f"- Check `{check.name}`: {check.description}" for check in checks)


def pages():
    with tempfile.TemporaryDirectory() as empty_home:
        catalog = Catalog(Settings(druid_url="http://druid"), Path(empty_home))
        parts = {"commands": commands(), "settings": settings(), "sources": sources(catalog), "tables": tables(catalog)}
        parts["python"] = python()
        return {f"{name}.md": "\n\n".join([f"# {name.title()}", NOTICE, *body]) + "\n" for name, body in parts.items()}


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for filename, text in pages().items():
        (FOLDER / filename).write_text(text, encoding="utf-8")
