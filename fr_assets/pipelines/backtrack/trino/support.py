"""The macros and Python functions that a translated query calls, and which its connection therefore needs."""

import inspect
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from fr_assets.pipelines.backtrack.trino import functions
from fr_assets.pipelines.backtrack.trino.definitions import definitions
from fr_assets.resources import duck
from fr_assets.resources.sql import fingerprint

MACRO_CALL = re.compile(r"\b(trino_\w+)\(")


def python_function(path: str) -> Callable[..., Any]:
    module, _, name = path.partition(".")
    found: Callable[..., Any] = getattr(import_module(f"{functions.__name__}.{module}"), name)
    return found


@dataclass(frozen=True)
class RowFunction:
    """A Python function for DuckDB's types of its arguments and result. Calling this registers it."""

    path: str
    parameters: tuple[str, ...]
    returns: str

    @property
    def name(self) -> str:
        return f"python_{fingerprint([self.path, self.parameters, self.returns])}"

    def __call__(self, connection: duck.Connection) -> None:
        function = python_function(self.path)

        def on_row(*arguments: object) -> object:
            try:
                result = None if None in arguments else function(*arguments)
            except ValueError as error:
                # As `trino_fail` marks it, so that the user sees the message without a traceback.
                raise ValueError(f"<<{error}>>") from None
            # DuckDB would take Python's NaN for NULL.
            return "nan" if isinstance(result, float) and math.isnan(result) else result

        # DuckDB counts the function's parameters.
        own = [inspect.Parameter(f"a{n}", inspect.Parameter.POSITIONAL_ONLY) for n in range(len(self.parameters))]
        on_row.__signature__ = inspect.Signature(own)  # type: ignore[attr-defined]
        types = [connection.sqltype(each) for each in (*self.parameters, self.returns)]
        connection.create_function(self.name, on_row, types[:-1], types[-1], null_handling="special")  # type: ignore[call-overload]


def macros_for(sql: str) -> list[str]:
    """The statements that create the macros which the SQL calls, each after those that it calls itself."""
    macros = definitions().macros
    seen: set[str] = set()

    def needed(text: str) -> Iterator[str]:
        for name in MACRO_CALL.findall(text):
            if name in macros and name not in seen:
                seen.add(name)
                yield from needed(macros[name])
                yield macros[name]

    return list(needed(sql))
