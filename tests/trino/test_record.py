"""The translation against the answers of a real Trino, which `make conformance` records."""

import re

import pytest

from fr_assets.pipelines.backtrack.trino.definitions import definitions
from fr_assets.resources import duck
from tests.site import ROOT
from tests.trino.answering import Translator, agree
from tests.trino.cases import CHAPTERS, functions_of, lines_of, read_answers
from tests.trino.comparing import disagreements

pytestmark = pytest.mark.xdist_group("trino record")
MANUAL = (ROOT / "docs/trino-sql.md").read_text(encoding="utf-8")


def part_of_manual(heading):
    return MANUAL.partition(f"## {heading}\n")[2].partition("\n## ")[0]


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    """What disagrees in each chapter, and the signatures that the cases used."""
    with duck.connect("1GiB", tmp_path_factory.mktemp("spill")) as connection:
        # For queries of a few rows, threads only cost time.
        connection.execute("SET threads = 1")
        translator = Translator(connection)
        return {chapter: list(disagreements(chapter, translator)) for chapter in CHAPTERS}, translator.signatures_used


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_each_case_agrees_with_trino_or_is_marked(compared, chapter):
    assert not compared[0][chapter], "\n".join(compared[0][chapter])


@pytest.mark.thorough
@pytest.mark.parametrize("chapter", CHAPTERS)
def test_each_expression_also_agrees_on_aggregates(chapter, tmp_path):
    answers = read_answers(chapter)
    cases = [case for line in lines_of(chapter) if not line.exception for case in line.cases]
    with duck.connect("1GiB", tmp_path) as connection:
        answer = Translator(connection).answer
        found = {case: answer(case.on_aggregates)[0] for case in cases if case.chosen and not case.is_query}
    wrong = {
        case.template: f"{case.on_aggregates}: {ours}"
        for case, ours in found.items()
        if not agree(answers[case.text], ours)
    }
    assert not wrong, "\n".join(wrong.values())


def test_the_record_covers_every_signature(compared):
    """Otherwise a call could run untested and without a warning."""
    declared = {each for signatures in definitions().signatures.values() for each in signatures}
    assert sorted(each.heading for each in declared - compared[1]) == []


def test_every_listed_function_is_asked_of_trino():
    texts = (case.text for chapter in CHAPTERS for line in lines_of(chapter) for case in line.cases)
    asked = set(re.findall(r"\w+", " ".join(texts).lower())) | definitions().refused.keys()
    assert sorted(name for chapter in CHAPTERS for name in functions_of(chapter) if name not in asked) == []


def test_the_manual_has_each_difference_and_no_other():
    marked = {line.name for chapter in CHAPTERS for line in lines_of(chapter) if line.exception == "differs"}
    rows = re.findall(r"(?m)^\| (.*?) \|", part_of_manual("Differences"))[1:]
    assert {row.replace("`", "").lower() for row in rows} == {name.lower() for name in marked}


def test_the_manual_names_each_refusal():
    marked = {line.name for chapter in CHAPTERS for line in lines_of(chapter) if line.exception == "refused"}
    text = part_of_manual("Refused")
    assert sorted(name for name in marked | definitions().refused.keys() if name not in text) == []


def test_the_manual_counts_the_functions_rightly():
    listed = {name for chapter in CHAPTERS for name in functions_of(chapter)}
    refused = listed & definitions().refused.keys()
    assert f"{len(listed - refused)} of the {len(listed)} functions" in MANUAL
    assert len(refused) <= 0.05 * len(listed)
