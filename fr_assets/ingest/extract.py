"""Rows that one pipeline takes from the lines of another's sources, so that a file is read once for both."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from fr_assets.resources import duck
from fr_assets.resources.sql import Sql, chained, fingerprint, parameters_used
from fr_assets.resources.table import Table

if TYPE_CHECKING:
    from fr_assets.ingest.source import Identifier


@dataclass(frozen=True, eq=False)
class Extract:
    """Its `sql` is a chain like a source's, but the first query reads `kept`, and may leave out any line.

    A line that it finds invalid is rejected with the table's name before the reason, and stays in the other outputs.
    """

    # By name. One that no working pipeline declares is passed over.
    sources: Sequence[str]
    table: Table
    sql: Sequence[Sql]
    parameters: Mapping[str, object] = field(default_factory=dict)
    kept_reasons: tuple[str, ...] = ()
    prepare: Callable[[duck.Connection], object] = lambda _: None
    other_rules: object = None
    identifier: "Identifier | None" = None

    @property
    def query(self) -> str:
        return chained(self.sql)

    @property
    def start_of_reasons(self) -> str:
        return f"for {self.table.name}, "

    @property
    def rules(self) -> str:
        logic = [each.logic for each in self.sql]
        return fingerprint(
            logic, parameters_used(" ".join(logic), self.parameters), self.kept_reasons, self.other_rules
        )
