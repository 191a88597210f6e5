"""The tasks of one file name as one step, since they share a table. One command may give one for each project."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date

from fr_assets.graph.step import Request, Run, Step, Written
from fr_assets.home import Home
from fr_assets.pipelines.backtrack.step import TaskStep
from fr_assets.resources.errors import FrAssetsError
from fr_assets.resources.table import Table


class Namesakes(Step):
    """One that fails does not stop the others."""

    def __init__(self, steps: Sequence[TaskStep]) -> None:
        self.steps, self.outputs = steps, steps[0].outputs

    def parents(self, table: Table) -> list[str]:
        return list(dict.fromkeys(parent for step in self.steps for parent in step.parents(table)))

    def code_version(self, table: Table) -> str:
        return " ".join(step.code_version(table) for step in self.steps)

    def stale(self, home: Home, request: Request) -> Mapping[str, str]:
        work: dict[str, str] = {}
        failures = []
        for step in self.steps:
            try:
                work |= step.stale(home, request)
            except FrAssetsError as error:
                failures.append(str(error))
        # If there is work, `run` follows and reports them.
        if failures and not work:
            raise FrAssetsError(" ".join(failures))
        return work

    def run(self, run: Run) -> Iterator[Written]:
        rows, failures = Counter[date](), []
        for step in self.steps:
            try:
                for written in step.run(run):
                    rows[written.partition] += written.rows
                    yield replace(written, rows=rows[written.partition])
            except FrAssetsError as error:
                failures.append(str(error))
        if failures:
            raise FrAssetsError(" ".join(failures))
