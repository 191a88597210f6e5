"""The steps of all pipelines in the order in which they run, with their tables and checks."""

from collections.abc import Iterable, Sequence

from fr_assets.graph.step import Check, Step
from fr_assets.resources.table import Table


class Graph:
    def __init__(self, steps: Sequence[Step], checks: Sequence[Check], load_errors: Sequence[str] = ()) -> None:
        # A sentence for each pipeline that is broken, and so is missing here.
        self.load_errors = list(load_errors)
        self.tables = {table.key: table for step in steps for table in step.outputs}
        self.parents = {table.key: step.parents(table) for step in steps for table in step.outputs}
        self.writers = {table.key: step for step in steps for table in step.outputs}
        self.steps = self._in_order(steps)
        self.lake_tables = [table for table in self.tables.values() if table.store == "lake"]
        self.slow_steps = [step for step in self.steps if step.is_slow]
        self.slow_keys = {table.key for step in self.slow_steps for table in step.outputs}
        self.checks = list(checks)

    def _in_order(self, steps: Sequence[Step]) -> list[Step]:
        """As declared, except that a step follows those that write its inputs."""
        ordered: dict[Step, None] = {}

        def place(step: Step) -> None:
            for table in step.outputs:
                for parent in self.parents[table.key]:
                    if (writer := self.writers.get(parent, step)) is not step and writer not in ordered:
                        place(writer)
            ordered[step] = None

        for step in steps:
            place(step)
        return list(ordered)

    def with_descendants(self, keys: Iterable[str]) -> set[str]:
        found = set(keys)
        while more := {key for key, parents in self.parents.items() if not found.isdisjoint(parents)} - found:
            found |= more
        return found

    def children(self, table: Table) -> list[Table]:
        return [self.tables[key] for key, parents in self.parents.items() if table.key in parents]

    def checks_of(self, table: Table) -> list[Check]:
        return [check for check in self.checks if check.table == table]
