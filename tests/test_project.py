"""The docs match the code, and imports run one way."""

import ast
import os
import re
import subprocess
import sys
from pathlib import Path
from pkgutil import resolve_name

import pytest

import fr_assets
from tests import references
from tests.site import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def test_the_references_are_those_that_make_docs_writes():
    assert {page.name: page.read_text(encoding="utf-8") for page in references.FOLDER.iterdir()} == references.pages()


def test_every_link_between_pages_leads_somewhere():
    broken = []
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!http)([\w./-]*)#?([\w-]*)\)", page.read_text(encoding="utf-8")):
            linked = page.parent / target if target else page
            headings = (
                re.findall(r"(?m)^#+ (.*)", linked.read_text(encoding="utf-8")) if anchor and linked.exists() else []
            )
            anchors = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
            if not linked.exists() or (anchor and anchor not in anchors):
                broken.append(f"{page.name}: {target}#{anchor}")
    assert broken == []


def test_every_table_and_column_is_described(site):
    with site.open() as (_, catalog):
        described = [each for table in catalog.tables.values() for each in (table, *table.columns)]
    assert [each.name for each in described if not each.description] == []


def imports_under(folder):
    """Each file, with the full name of all that it imports, also inside functions."""
    for file in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.ImportFrom):
                assert not node.level, f"{file} has a relative import."
                yield from ((file, f"{node.module}.{alias.name}") for alias in node.names)
            elif isinstance(node, ast.Import):
                yield from ((file, alias.name) for alias in node.names)


def test_the_core_imports_no_pipeline_and_no_pipeline_another():
    found = [
        (file.relative_to(ROOT), name)
        for folder in ("fr_assets", "resources", "sensors")
        for file, name in imports_under(folder)
        if name.startswith("fr_assets.pipelines")
    ]
    assert found, "The pipelines' own imports were not seen."
    assert [(file, name) for file, name in found if list(file.parts[:3]) != name.split(".")[:3]] == []


@pytest.mark.parametrize(("folder", "allowed"), [("resources", {"resources"}), ("sensors", {"resources", "sensors"})])
def test_resources_and_sensors_import_nothing_above_them(folder, allowed):
    # The Dagster resources stand on top, since they open a whole home.
    names = [name for file, name in imports_under(folder) if not file.name.startswith("dagster_")]
    assert {name.split(".")[1] for name in names if name.startswith("fr_assets.")} == allowed


def test_type_checkers_see_the_public_names_that_python_does():
    declared = [name for file, name in imports_under("fr_assets") if file == ROOT / "fr_assets/__init__.py"]
    typed = {name.rpartition(".")[2]: resolve_name(name) for name in declared if name.startswith("fr_assets.")}
    assert typed == {name: getattr(fr_assets, name) for name in fr_assets.__all__}


@pytest.mark.parametrize("command", ["dg check defs", "dagster definitions validate -w workspace.yaml"])
@pytest.mark.thorough
def test_dagsters_own_tools_load_the_definitions_in_a_clone(site, command):
    tools = Path(sys.executable).parent
    environment = site.environment | {"PATH": f"{tools}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run(command.split(), cwd=ROOT, env=environment | {"DAGSTER_DISABLE_TELEMETRY": "1"}, check=True)


def test_the_benchmarks_start():
    done = subprocess.run([sys.executable, "-m", "benchmarks", "help"], cwd=ROOT, capture_output=True, text=True)
    assert "| `fr-assets --help` |" in done.stdout, done.stderr
