"""Operators and calls with keywords, such as `trim(LEADING 'a' FROM x)`, as plain calls of a name in `functions/`."""

from collections.abc import Container

from sqlglot import exp

from fr_assets.pipelines.backtrack.trino.definitions import definitions

OPERATORS: dict[type[exp.Expr], str] = {
    exp.Add: "+",
    exp.Sub: "-",
    exp.Mul: "*",
    exp.Div: "/",
    exp.Mod: "%",
    exp.DPipe: "concat",
    exp.Like: "like",
}
CLOCKS: dict[type[exp.Expr], str] = {
    exp.CurrentDate: "current_date",
    exp.CurrentTimestamp: "current_timestamp",
    exp.Localtimestamp: "localtimestamp",
    exp.CurrentTime: "current_time",
    exp.Localtime: "localtime",
}
# The function for each node, and which of the node's parts are its arguments.
PLAIN_FORMS: dict[type[exp.Expr], tuple[str, ...]] = {
    **{kind: (name, "this", "expression") for kind, name in OPERATORS.items()},
    **{kind: (name,) for kind, name in CLOCKS.items()},
    exp.CurrentUser: ("current_user",),
    exp.CurrentCatalog: ("current_catalog",),
    exp.CurrentSchema: ("current_schema",),
    exp.Neg: ("negate", "this"),
    exp.If: ("if", "this", "true", "false"),
    exp.Substring: ("substring", "this", "start", "length"),
    exp.StrPosition: ("strpos", "this", "substr"),
    exp.AtTimeZone: ("at_timezone", "this", "zone"),
    exp.GroupConcat: ("listagg", "this", "separator"),
    exp.Normalize: ("normalize", "this", "form"),
}
TRIMS = {"LEADING": "ltrim", "TRAILING": "rtrim"}
# These give NULL if their first argument is NULL.
PASSING_NULL = ("cardinality", "element_at", "json_array_length", "json_extract", "json_extract_scalar", "json_format")


def as_call(node: exp.Expr) -> tuple[str, list[exp.Expr]] | None:
    """The name and the arguments, if the node is a call in any spelling."""
    match node:
        case exp.Anonymous():
            return node.name.lower(), node.expressions
        case exp.Trim():
            return TRIMS.get(node.text("position").upper(), "trim"), _parts(node, "this", "expression")
        case exp.Extract():
            return node.name.lower(), [node.expression]
        case exp.Escape() if isinstance(node.this, exp.Like):
            return "like", [node.this.this, node.this.expression, node.expression]
        case exp.Bracket():
            return "subscript", [node.this, *node.expressions]
        case exp.Tuple():
            return "row", node.expressions
        case exp.Interval() if unit := node.args.get("unit"):
            units = (unit.this, unit.expression) if isinstance(unit, exp.IntervalSpan) else (unit, unit)
            return "interval literal", [node.this, *(exp.Literal.string(each.name.lower()) for each in units)]
    if form := PLAIN_FORMS.get(type(node)):
        return form[0], _parts(node, *form[1:])
    return None


def tried(node: exp.Expr, keys: Container[exp.Expr]) -> exp.Expr:
    """TRY's argument. Where a NULL would be its result, steps give NULL and no error, if they have such a form.

    After one error, DuckDB's TRY runs 2,048 rows one by one. The form of a function f is the signature "try f".
    """
    match node:
        case _ if node in keys:
            # It is computed by GROUP BY, before TRY.
            return node
        case exp.Cast() if not node.this.is_string:
            return exp.TryCast(this=tried(node.this, keys), to=node.to)
        case exp.Bracket():
            return exp.Bracket(this=tried(node.this, keys), expressions=node.expressions)
        case exp.Anonymous() if (name := f"try {node.name.lower()}") in definitions().signatures:
            return exp.Anonymous(this=name, expressions=node.expressions)
        case exp.Anonymous() if node.name.lower() in PASSING_NULL and node.expressions:
            return exp.Anonymous(this=node.this, expressions=[tried(node.expressions[0], keys), *node.expressions[1:]])
    return node


def _parts(node: exp.Expr, *keys: str) -> list[exp.Expr]:
    """A keyword, such as NFC, is passed as text."""
    parts = [part for key in keys if (part := node.args.get(key))]
    return [exp.Literal.string(part.name.upper()) if isinstance(part, exp.Var) else part for part in parts]
