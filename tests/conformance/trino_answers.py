"""Asks a real Trino every case again, and writes its answers into the record. `git diff` shows what has changed."""

import pytest

from fr_assets.resources import duck
from tests.servers.fixtures import available
from tests.servers.trino import Trino
from tests.trino.answering import Translator
from tests.trino.cases import CHAPTERS
from tests.trino.comparing import disagreements, record


@pytest.fixture(scope="module")
def trino():
    with available(Trino()) as server:
        yield server


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_the_translation_agrees_with_trinos_answers_of_today(trino, chapter, tmp_path):
    with duck.connect("1GiB", tmp_path) as connection:
        translator = Translator(connection)
        record(chapter, trino.port, {}, translator)
        found = list(disagreements(chapter, translator))
    assert not found, "\n".join(found)
