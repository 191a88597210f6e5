"""SQL for casts to and from JSON, which go by the types inside arrays, maps and rows."""

from fr_assets.pipelines.backtrack.errors import TaskError
from fr_assets.pipelines.backtrack.trino.calls import Calls
from fr_assets.pipelines.backtrack.trino.functions.json_calls import respelled
from fr_assets.pipelines.backtrack.trino.functions.json_text import write
from fr_assets.pipelines.backtrack.trino.functions.language import entries_of
from fr_assets.pipelines.backtrack.trino.types import BIGINT, BOOLEAN, DOUBLE, INTEGERS, JSON, VARCHAR, Type, array_of
from fr_assets.pipelines.backtrack.trino.values import Value, field_of, literal

# With more digits after the point, a decimal may be small enough for Java to write it with an exponent.
PLAIN_SCALE = 6


def to_json(calls: Calls, value: Value, _target: Type) -> str:
    return as_json_text(calls, value)


def as_json_text(calls: Calls, value: Value) -> str:
    """SQL for the value's JSON, as text, which is NULL if the value is."""
    match value.type.name:
        case "json" | "unknown":
            return f"CAST({value} AS VARCHAR)"
        case "array":
            items = calls.transformed(value, lambda item: Value(_inner(calls, item), VARCHAR))
            return f"'[' || {calls('join texts', items, literal(','))} || ']'"
        case "map":
            members = calls.transformed(entries_of(value), lambda entry: _member(calls, entry))
            texts = f"list_transform(list_sort({members}), lambda __member: __member[2])"
            return f"'{{' || {calls('join texts', Value(texts, array_of(VARCHAR)), literal(','))} || '}}'"
        case "row":
            names = (literal(f"{write(name)}:") for name in value.type.fields)
            fields = (f"{name} || {_inner(calls, field_of(value, n))}" for n, name in enumerate(names))
            return f"CASE WHEN {value} IS NOT NULL THEN '{{' || concat_ws(',', {', '.join(fields)}) || '}}' END"
        case "real" | "double":
            text = _scalar_text(calls, value)
            return f"""CASE WHEN isfinite({value}) THEN {text} ELSE '"' || {calls.cast(value, VARCHAR)} || '"' END"""
        case "decimal" if value.type.scale > PLAIN_SCALE:
            plain = calls.cast(value, VARCHAR)
            return f"CASE WHEN abs({value}) < 0.000001 THEN {calls('small decimal as json', plain)} ELSE {plain} END"
        case name if name in ("boolean", "decimal", *INTEGERS):
            return calls.cast(value, VARCHAR).sql
        case "varchar" | "date" | "timestamp":
            return _quoted(calls, _scalar_text(calls, value))
    raise TaskError(f"{value.type} cannot be cast to json: cast it to varchar first")


def _inner(calls: Calls, value: Value) -> str:
    return f"coalesce({as_json_text(calls, value)}, 'null')"


def _member(calls: Calls, entry: Value) -> Value:
    """A map's key as text, by which the members are sorted, and the whole member."""
    key = _scalar_text(calls, field_of(entry, 0))
    member = f"{_quoted(calls, key)} || ':' || {_inner(calls, field_of(entry, 1))}"
    return Value(f"[{key}, {member}]", array_of(VARCHAR))


def _quoted(calls: Calls, text: str) -> str:
    return f"CAST({respelled(calls, f'to_json({text})')} AS VARCHAR)"


def _scalar_text(calls: Calls, value: Value) -> str:
    """As Java writes it."""
    if value.type.name == "real":
        # By way of text, so that it gains no digits.
        value = Value(f"CAST(CAST({value} AS VARCHAR) AS DOUBLE)", DOUBLE)
    text = calls.cast(value, VARCHAR).sql
    if value.type == DOUBLE:
        plain = f"{value} = 0 OR (abs({value}) >= 0.001 AND abs({value}) < 1e7)"
        return f"CASE WHEN {plain} THEN CAST({value} AS VARCHAR) ELSE {text} END"
    return text


def try_cast(calls: Calls, item: Value, target: Type) -> str:
    """Spares TRY the usual errors: JSON of another kind, and a string that is no number."""
    fits = {"array": r"^\[", "map": r"^\{"}.get(target.name, r"^[^\[{]")
    cast = calls.cast(item, target) if target.items else to_scalar(calls, item, target, tried=True)
    return f"CASE WHEN regexp_matches({item}, '{fits}') THEN {cast} END"


def to_scalar(calls: Calls, item: Value, target: Type, tried: bool = False) -> str:
    """Each kind of JSON value is cast as the SQL value that it holds."""
    text = Value(f"CAST({item} AS VARCHAR)", VARCHAR)
    string = Value(f"json_extract_string({item}, '$')", VARCHAR)
    truth = Value(f"({text} = 'true')", BOOLEAN)
    double = Value(f"CAST({text} AS DOUBLE)", DOUBLE)
    whole = Value(f"CAST({text} AS BIGINT)", BIGINT) if target.name in INTEGERS else double
    if target.name in ("varchar", "decimal"):
        whole = text
    return f"""CASE WHEN starts_with({text}, '"') THEN {calls.cast(string, target, tried)}
        WHEN regexp_full_match({text}, '-?\\d+') THEN {calls.cast(whole, target)}
        WHEN regexp_full_match({text}, '-?\\d[\\d.eE+-]*')
            THEN {calls.cast(text if target.name == "decimal" else double, target)}
        WHEN {text} IN ('true', 'false') THEN {calls.cast(truth, target)}
        {_otherwise(item, target)}"""


def to_array(calls: Calls, item: Value, target: Type) -> str:
    items = _each(calls, f"json_extract({item}, '$[*]')", target.items[0])
    return f"CASE WHEN starts_with({item}, '[') THEN {items} {_otherwise(item, target)}"


def to_map(calls: Calls, item: Value, target: Type) -> str:
    keys = calls.cast(Value(f"json_keys({item})", array_of(VARCHAR)), array_of(target.items[0]))
    items = _each(calls, f"json_extract({item}, '$.*')", target.items[1])
    return f"CASE WHEN starts_with({item}, '{{') THEN map({keys}, {items}) {_otherwise(item, target)}"


def to_row(calls: Calls, item: Value, target: Type) -> str:
    """An array gives the fields in order. An object gives them by its keys in lower case."""
    items, count = f"json_extract({item}, '$[*]')", len(target.items)
    choices = f"WHEN starts_with({item}, '[') AND json_array_length({item}) = {count} THEN {items}"
    if all(target.fields):
        names = f"[{', '.join(literal(name).sql for name in target.fields)}]"
        choices += f" WHEN starts_with({item}, '{{') THEN trino_json_fields({item}, {names})"
    with calls.nested() as found:
        fields = (_part(calls, Value(f"{found}[{n}]", JSON), each).sql for n, each in enumerate(target.items, 1))
        row = f"CASE WHEN {found} IS NOT NULL THEN row({', '.join(fields)}) END"
    return f"list_transform([CASE {choices} {_otherwise(item, target)}], lambda {found}: {row})[1]"


def _each(calls: Calls, items: str, target: Type) -> Value:
    return calls.transformed(Value(items, array_of(JSON)), lambda item: _part(calls, item, target))


def _part(calls: Calls, item: Value, target: Type) -> Value:
    return Value(respelled(calls, item.sql, escape_emoji=False), JSON) if target == JSON else calls.cast(item, target)


def _otherwise(item: Value, target: Type) -> str:
    """Ends a CASE: JSON's null is NULL, and anything else is an error."""
    message = f"'Cannot cast the JSON ' || left({item}, 100) || {literal(f' to {target}')}"
    return f"WHEN CAST({item} AS VARCHAR) <> 'null' THEN trino_fail({message}) END"
