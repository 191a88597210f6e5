"""What a name means at one place in a query."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from sqlglot import exp

from fr_assets.pipelines.backtrack.errors import TaskError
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
    # The expressions of GROUP BY. DuckDB must find each again in the same words wherever it is used.
    keys: Mapping[exp.Expr, Value] = field(default_factory=dict)
    outer: "Scope | None" = None

    def key_like(self, node: exp.Expr) -> Value | None:
        return self.keys.get(node) if self.keys else None

    def find(self, name: str, table: str = "") -> Value | None:
        name, table = name.lower(), table.lower()
        if not table and name in self.first:
            return self.first[name]
        found = [each for each in self.columns if each.name.lower() == name and table in ("", each.table.lower())]
        # A column of USING has no table, and comes before the two that it merges.
        if len(found) > 1 and found[0].table:
            raise TaskError(f"the name {name} is ambiguous: {found[0].table} and {found[1].table} both have it")
        if found:
            # With its table, or DuckDB might take it for an alias.
            return Value(found[0].sql, found[0].type)
        return (self.outer and self.outer.find(name, table)) or (None if table else self.last.get(name))
