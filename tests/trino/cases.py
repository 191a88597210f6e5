"""The expressions that Trino is asked, in `cases/`, and its answers, in `answers/`.

A line is an expression, or a query if it starts with SELECT or WITH. `<<1 ;; 2>>` gives alternatives, of which every
combination is a case. An expression is tried with them as constants, and again as columns. A line may end in
`-- differs: NAME` or `-- refused: NAME`, for a name in the manual. `-- functions: …` lists a chapter's functions.
"""

import json
import re
from dataclasses import dataclass
from itertools import product
from pathlib import Path

CASES, ANSWERS = (Path(__file__).parent / name for name in ("cases", "answers"))
CHAPTERS = sorted(file.stem for file in CASES.glob("*.sql"))
ALTERNATIVES = re.compile(r"<<(.*?)>>")


@dataclass(frozen=True)
class Case:
    template: str
    chosen: tuple[str, ...]

    @property
    def text(self):
        return self._filled(self.chosen)

    @property
    def is_query(self):
        return self.template.startswith(("SELECT", "WITH"))

    @property
    def queries(self):
        """The first is the one that Trino is asked."""
        if self.is_query:
            return [self.text]
        names = [f"c{number}" for number in range(len(self.chosen))]
        row = ", ".join(f"{value} AS {name}" for value, name in zip(self.chosen, names, strict=True))
        return [f"SELECT {self.text}"] + [f"SELECT {self._filled(names)} FROM (SELECT {row})"] * bool(names)

    @property
    def on_aggregates(self):
        """The expression with aggregates for arguments, also in HAVING, where DuckDB binds names in another way."""
        row = ", ".join(f"{value} AS c{number}" for number, value in enumerate(self.chosen))
        text = self._filled(f"arbitrary(c{number})" for number in range(len(self.chosen)))
        return f"SELECT {text} FROM (SELECT {row}) HAVING count(*) = 1 OR ({text}) IS NULL"

    def _filled(self, values):
        remaining = iter(values)
        return ALTERNATIVES.sub(lambda _: next(remaining), self.template)


@dataclass(frozen=True)
class Line:
    cases: list[Case]
    # "differs", "refused" or empty.
    exception: str
    name: str


def lines_of(chapter):
    for line in (CASES / f"{chapter}.sql").read_text(encoding="utf-8").split("\n"):
        if line.strip() and not line.startswith("--"):
            template, exception, name = re.fullmatch(r"(.*?)(?: +-- (differs|refused): (.+))?", line).groups("")
            slots = [[each.strip(" ") for each in slot.split(";;")] for slot in ALTERNATIVES.findall(template)]
            yield Line([Case(template, chosen) for chosen in product(*slots)], exception, name)


def functions_of(chapter):
    text = (CASES / f"{chapter}.sql").read_text(encoding="utf-8")
    return " ".join(re.findall(r"(?m)^-- functions: (.*)", text)).split()


def read_answers(chapter):
    """For each case's text, `[types, rows]`, or the name of Trino's error."""
    file = ANSWERS / f"{chapter}.json"
    return json.loads(file.read_text(encoding="utf-8")) if file.exists() else {}


def write_answers(chapter, answers):
    lines = (f"{json.dumps(text, ensure_ascii=False)}: {json.dumps(answer)}" for text, answer in answers.items())
    (ANSWERS / f"{chapter}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
