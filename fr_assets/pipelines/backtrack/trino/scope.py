"""What a name means at one place in a query."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from fr_assets.pipelines.backtrack.trino.types import Type
from fr_assets.pipelines.backtrack.trino.values import Value
from fr_assets.resources.sql import quote_name


@dataclass(frozen=True)
class Column:
    name: str
    type: Type
    # The alias or name of the table that has it.
    table: str = ""

    @property
    def sql(self) -> str:
        return ".".join(quote_name(part) for part in (self.table, self.name) if part)


@dataclass(frozen=True)
class Scope:
    # The columns of the FROM clause.
    columns: Sequence[Column] = ()
    # Names that hide those columns: a lambda's parameters, and in ORDER BY the columns of the result.
    first: Mapping[str, Value] = field(default_factory=dict)
    # Aliases of the SELECT list. Trino refuses them in WHERE and GROUP BY, but there is only one thing they can mean.
    last: Mapping[str, Value] = field(default_factory=dict)
    # The columns of each WITH clause.
    clauses: Mapping[str, Sequence[Column]] = field(default_factory=dict)
    outer: "Scope | None" = None

    def find(self, name: str, table: str = "") -> Value | None:
        name, table = name.lower(), table.lower()
        if not table and name in self.first:
            return self.first[name]
        for column in self.columns:
            if column.name.lower() == name and table in ("", column.table.lower()):
                # Unqualified as it was written, so that DuckDB tells if it is ambiguous.
                return Value(column.sql if table else quote_name(column.name), column.type)
        return (self.outer and self.outer.find(name, table)) or (None if table else self.last.get(name))
