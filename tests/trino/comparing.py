"""Holds the translation against the record. `python -m tests.trino.comparing CHAPTER…` prints what disagrees.

With `--port` of a Trino on this machine, it first records the cases that are new.
"""

import argparse
import tempfile
from pathlib import Path

from fr_assets.pipelines.backtrack.errors import TaskError
from fr_assets.resources import duck
from tests.servers.process import HOST
from tests.trino.answering import MISTAKES, Translator, agree, ask_trino
from tests.trino.cases import CHAPTERS, lines_of, read_answers, write_answers

AT_ONCE = 40


def record(chapter, port, known):
    """Writes the chapter's answers, and asks Trino for those that are not in `known`."""
    cases = {case.text: case for line in lines_of(chapter) for case in line.cases}
    expressions = [text for text, case in cases.items() if text not in known and not case.is_query]
    for start in range(0, len(expressions), AT_ONCE):
        known = known | _values_of(expressions[start : start + AT_ONCE], port)
    answers = {text: known.get(text) or ask_trino(HOST, port, case.queries[0]) for text, case in cases.items()}
    write_answers(chapter, answers)


def _values_of(expressions, port):
    """Many in one query, which is far quicker. Those that give NULL or an error are left to be asked one by one."""
    answer = ask_trino(HOST, port, f"SELECT {', '.join(f'try({each})' for each in expressions)}")
    if not isinstance(answer, str):
        found = zip(expressions, answer[0], answer[1][0], strict=True)
        return {text: [[kind], [[value]]] for text, kind, value in found if value is not None}
    half = len(expressions) // 2
    return _values_of(expressions[:half], port) | _values_of(expressions[half:], port) if half > 2 else {}


def disagreements(chapter, translator):
    answers = read_answers(chapter)
    for line in lines_of(chapter):
        differing = []
        for case in line.cases:
            if (recorded := answers.get(case.text)) is None or (isinstance(recorded, str) and recorded in MISTAKES):
                yield f"{case.text}\n    has no answer on record ({recorded}): run `make conformance`"
                continue
            for query in case.queries:
                ours, uncovered = translator.answer(query)
                if line.exception == "refused":
                    if not isinstance(ours, TaskError) or line.name not in str(ours):
                        yield f"{query}\n    is not refused by name: {ours!r}"
                elif uncovered or not agree(recorded, ours):
                    warning = f"\n    with a warning of {uncovered}" * bool(uncovered)
                    differing.append(f"{query}\n    Trino: {recorded}\n    here:  {ours!r}{warning}")
                    break
        if line.exception != "differs":
            yield from differing
        elif not differing:
            yield f"{line.cases[0].template}\n    is marked as different, but agrees"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chapters", nargs="*", default=CHAPTERS)
    parser.add_argument("--port", type=int)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as spill, duck.connect("1GiB", Path(spill)) as connection:
        translator = Translator(connection)
        for name in arguments.chapters:
            if arguments.port:
                record(name, arguments.port, read_answers(name))
            found = list(disagreements(name, translator))
            print(*found, f"{name}: {len(found)} disagree", sep="\n")
