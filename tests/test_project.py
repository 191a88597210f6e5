"""The docs match the code, and imports run one way."""

import ast
import re

import pytest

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


@pytest.mark.parametrize(("package", "above"), [("resources", {"fr_assets", "sensors"}), ("sensors", {"fr_assets"})])
def test_imports_run_one_way(package, above):
    nodes = [node for file in (ROOT / package).rglob("*.py") for node in ast.walk(ast.parse(file.read_bytes()))]
    modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    modules += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    assert {module.partition(".")[0] for module in modules} & above == set()
