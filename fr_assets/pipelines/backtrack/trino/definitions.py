"""Reads the files in `functions/`, which say what each of Trino's functions, operators and casts becomes in DuckDB.

A statement starts at the left edge and ends with a semicolon at the end of a line:

    FUNCTION ceil|ceiling(x double) RETURNS double AS ceil($x);
    FUNCTION concat(parts varchar...) RETURNS varchar AS ${parts: || };
    FUNCTION "+"(a N: whole|real|double, b N) RETURNS N AS $a + $b;
    FUNCTION filter(items array(T), test function(T, boolean)) RETURNS array(T)
        AS list_filter($items, lambda _item: $test(_item));
    FUNCTION count_if(test boolean) RETURNS bigint AS @count(*) FILTER ($test);
    FUNCTION to_base(x bigint, radix bigint) RETURNS varchar CALLS maths.to_base;
    FUNCTION typeof(x T) BUILT BY conversion.name_of_type;
    CAST(x boolean) RETURNS whole AS CAST($x AS $RESULT);
    TRY_CAST(x varchar) RETURNS boolean AS trino_boolean($x);
    MACRO trino_is_blank(text) AS trim(text) = '';
    REFUSED current_user|current_groups: a task has no user;

Signatures. The first that fits wins, and arguments are widened to fit, so narrow types come first. A cast's argument
is not widened. A capital letter is a type variable, `whole` is any integer type, and `any` takes each argument as it
is. `text varchar constant` takes only a literal. `RETURNS x` is the type of the parameter x, and
`RETURNS timestamptz LIKE x` has its precision.
A TRY_CAST is for speed where many values fail, since DuckDB's TRY takes 10 µs for each. Without one, the CAST is tried.

AS gives a template. `$x` is an argument, `$T` a variable's type, `$RESULT`, `$PRECISION` and `$SCALE` are the result's
type, and `$NOW` is the reference time. `@` marks each aggregate or window function, which gets the call's DISTINCT,
ORDER BY, FILTER and OVER. Lambda parameters start with `_`, and their fields are written `_entry['key']`, since DuckDB
takes `_entry.key` in HAVING for a column. `trino_fail(message)` raises an error that TRY catches.

CALLS names a Python function, in a module beside the file, that runs for each row without a NULL argument. It is slow,
and is for what SQL cannot do. A ValueError is the query's error.

BUILT BY names a Python function that writes the SQL, where that depends on a literal or on the parts of a type. It gets
`Calls` and the arguments, and for a cast the target. It returns SQL, a `Value` if there is no RETURNS, or None to pass.
`BUILT BY @aggregates.total` is an aggregate: it also gets the call's clauses, to pass on to those that it calls.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

from fr_assets.pipelines.backtrack.trino import templates
from fr_assets.pipelines.backtrack.trino.types import INTEGERS, Type, parse_type

FOLDER = Path(__file__).parent / "functions"
CAST, TRY_CAST = "cast", "try_cast"
SIGNATURE = re.compile(
    r"(?:FUNCTION (?P<names>[^(]+)|(?P<cast>CAST|TRY_CAST))\((?P<parameters>.*?)\)(?:\s+RETURNS (?P<returns>.*?))?"
    r"\s+(?P<kind>AS|CALLS|BUILT BY)\s+(?P<body>.*)",
    re.DOTALL,
)
# A comma before a parameter's name. Those within a type are followed by a single word.
BETWEEN_PARAMETERS = re.compile(r",\s+(?=\w+ \w)")


@dataclass(frozen=True)
class Parameter:
    name: str
    # An argument must fit one of these.
    patterns: tuple[Type, ...]
    # The type variable that stands for the argument's type, where the patterns restrict one.
    variable: str
    repeats: bool
    constant: bool


@dataclass(frozen=True)
class Signature:
    # Up to the body, as written. It identifies the signature.
    heading: str
    parameter_text: str
    returns: str
    kind: str
    body: str

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        return tuple(_parameter(text) for text in BETWEEN_PARAMETERS.split(self.parameter_text) if text)

    @cached_property
    def is_aggregate(self) -> bool:
        return templates.is_aggregate(self.body) if self.kind == "AS" else self.body.startswith("@")


@dataclass
class Definitions:
    signatures: dict[str, list[Signature]] = field(default_factory=lambda: defaultdict(list))
    # The statement that creates each macro.
    macros: dict[str, str] = field(default_factory=dict)
    # The reason for each function that is refused.
    refused: dict[str, str] = field(default_factory=dict)

    def is_aggregate(self, name: str) -> bool:
        return any(each.is_aggregate for each in self.signatures.get(name, ()))


@cache
def alternatives(text: str) -> tuple[Type, ...]:
    return tuple(map(parse_type, text.replace("whole", "|".join(INTEGERS)).split("|")))


def _parameter(text: str) -> Parameter:
    name, _, kind = " ".join(text.split()).partition(" ")
    variable, _, patterns = kind.removesuffix("...").rpartition(": ")
    patterns, constant = patterns.removesuffix(" constant"), patterns.endswith(" constant")
    return Parameter(name, alternatives(patterns), variable, kind.endswith("..."), constant)


@cache
def definitions() -> Definitions:
    found = Definitions()
    for file in sorted(FOLDER.glob("*.sql")):
        text = re.sub(r"(?m)^\s*--.*\n", "", file.read_text(encoding="utf-8"))
        for statement in filter(None, map(str.strip, re.split(r"(?m);$(?!\n )", text))):
            _add(found, statement, file)
    return found


def _add(found: Definitions, statement: str, file: Path) -> None:
    keyword, _, rest = statement.partition(" ")
    if keyword == "MACRO":
        if (name := rest.partition("(")[0]) in found.macros:
            raise ValueError(f"{file.name} defines the macro {name} a second time")
        found.macros[name] = f"CREATE OR REPLACE TEMP {statement}"
    elif keyword == "REFUSED":
        names, _, reason = rest.partition(":")
        found.refused |= dict.fromkeys(re.findall(r"\w+", names), " ".join(reason.split()))
    elif parts := SIGNATURE.fullmatch(statement):
        heading = " ".join(statement[: parts.start("kind")].split())
        signature = Signature(heading, parts["parameters"], parts["returns"] or "", parts["kind"], parts["body"])
        for name in (parts["names"] or parts["cast"].lower()).split("|"):
            found.signatures[name.strip().strip('"')].append(signature)
    else:
        raise ValueError(f"{file.name} has a statement that is not understood: {statement[:100]}")
