"""Fills a template of `functions/` with a call's arguments."""

import re
from collections.abc import Mapping, Sequence

from fr_assets.pipelines.backtrack.trino.values import Clauses, Lambda, Value

QUOTED = r"""'(?:[^']|'')*'|"(?:[^"]|"")*\""""
PLACEHOLDER = re.compile(
    rf"{QUOTED}|\$\{{(?P<joined>\w+):(?P<separator>[^}}]*)\}}|\$(?P<name>\w+)(?:\((?P<passed>[^()]*)\))?|\b(?P<local>_\w+)"
)
AGGREGATE = re.compile(rf"{QUOTED}|@(?P<name>\w+)\(")
BRACKET = re.compile(rf"{QUOTED}|[()]")
OWN_FILTER = re.compile(r"\s+FILTER \(")

Filling = Value | Lambda | str | Sequence[Value]


def is_aggregate(template: str) -> bool:
    return any(found["name"] for found in AGGREGATE.finditer(template))


def mentions(template: str, name: str) -> int:
    return sum(name in (found["name"], found["joined"]) for found in PLACEHOLDER.finditer(template))


def fill(template: str, fillings: Mapping[str, Filling], clauses: Clauses, depth: int) -> str:
    """Lambda parameters get `depth` after their names, so that one inside another's body does not hide it."""
    known = {**fillings, **{name.upper(): text for name, text in vars(clauses).items()}}

    def replacement(found: re.Match[str]) -> str:
        if found["local"]:
            return f"{found['local']}_{depth}"
        if not (name := found["name"] or found["joined"]):
            return found[0]
        filling = known[name]
        if isinstance(filling, Lambda):
            return filling(*PLACEHOLDER.sub(replacement, found["passed"]).split(",")) if found["passed"] else filling()
        if isinstance(filling, Value | str):
            return str(filling)
        return (found["separator"] or ", ").join(map(str, filling))

    return PLACEHOLDER.sub(replacement, _with_clauses(template, bool(clauses.condition)))


def _with_clauses(template: str, has_condition: bool) -> str:
    """Puts the placeholders of the call's clauses into each marked aggregate."""
    if not (found := next((each for each in AGGREGATE.finditer(template) if each["name"]), None)):
        return template
    end = _closing(template, found.end())
    inside, conditions = template[found.end() : end], ["$CONDITION"] * has_condition
    if own := OWN_FILTER.match(template, end + 1):
        end = _closing(template, own.end())
        conditions.append(f"({template[own.end() : end]})")
    order = "" if "ORDER BY" in inside else "$ORDER"
    kept = f" FILTER (WHERE {' AND '.join(conditions)})" if conditions else ""
    call = f"{found['name']}($DISTINCT {inside} {order} $NULLS ){kept} $OVER "
    return template[: found.start()] + call + _with_clauses(template[end + 1 :], has_condition)


def _closing(text: str, start: int) -> int:
    """Where the bracket that was opened just before `start` closes."""
    depth = 1
    for found in BRACKET.finditer(text, start):
        if not (depth := depth + {"(": 1, ")": -1}.get(found[0], 0)):
            return found.start()
    raise ValueError(f"a bracket is not closed in {text}")
