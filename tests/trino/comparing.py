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

AT_ONCE = 32


def record(chapter, port, known, translator):
    """Writes the chapter's answers, and asks Trino for those that are not in `known`."""
    cases = {case.text: case for line in lines_of(chapter) for case in line.cases}
    new = [case for text, case in cases.items() if text not in known and not case.is_query]
    # Many expressions in one query are far quicker. One error fails them all, so likely errors are asked alone.
    sound = [case.text for case in new if not isinstance(translator.answer(case.queries[0])[0], TaskError)]
    for start in range(0, len(sound), AT_ONCE):
        known = known | _answers_to(sound[start : start + AT_ONCE], port)
    answers = {text: known.get(text) or ask_trino(HOST, port, case.queries[0]) for text, case in cases.items()}
    write_answers(chapter, answers)


def _answers_to(expressions, port):
    answer = ask_trino(HOST, port, f"SELECT {', '.join(expressions)}")
    if not isinstance(answer, str):
        return {text: [[kind], [[value]]] for text, kind, value in zip(expressions, answer[0], *answer[1], strict=True)}
    half = len(expressions) // 2
    return _answers_to(expressions[:half], port) | _answers_to(expressions[half:], port) if half else {}


def disagreements(chapter, translator):
    answers = read_answers(chapter)
    for line in lines_of(chapter):
        differing = []
        for case in line.cases:
            recorded = answers.get(case.text)
            # A stated difference may be a call that Trino lacks.
            if recorded is None or (isinstance(recorded, str) and recorded in MISTAKES and not line.exception):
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
                record(name, arguments.port, read_answers(name), translator)
            found = list(disagreements(name, translator))
            print(*found, f"{name}: {len(found)} disagree", sep="\n")
